import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pandas as pd
import pooch
import pytest

from symfrp import InputError, read_table
from symfrp.catalogue import catalogue
from symfrp.datasets import DATASETS, load_dataset, named
from symfrp.equation import check
from symfrp.equation.trends import stated_trends, trends


@pytest.mark.parametrize("name", [name for name, each in DATASETS.items() if each.original])
def test_each_loader_gives_the_rows_and_values_of_the_shared_file(shared, monkeypatch, name):
    monkeypatch.setenv("SYMFRP_DATA", str(shared / "originals"))
    ours, theirs = load_dataset(name), read_table(shared / f"{name}.csv")
    pd.testing.assert_frame_equal(ours.iloc[:, 1:], theirs.iloc[:, 2:], check_exact=True)
    is_whole = ours["study"].groupby(theirs["study"]).nunique() == 1
    assert is_whole.all() or (
        name == "concrete_strength" and is_whole.mean() > 0.97
    )  # which mixes are similar is subjective


def test_a_download_is_checked_cached_and_explained_when_offline(shared, monkeypatch, tmp_path, symfrp):
    original, served = DATASETS["slab_punching"].original, tmp_path / "served"
    (served / original.place).parent.mkdir(parents=True)
    (served / original.place).write_text("something else")
    monkeypatch.delenv("SYMFRP_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(pooch, "os_cache", lambda _: tmp_path / "cache")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setattr(named, "HOST", f"http://127.0.0.1:{server.server_port}")
        with pytest.raises(InputError, match="its hash differs"):
            load_dataset("slab_punching")
        shutil.copyfile(shared / "originals" / original.file, served / original.place)
        assert len(load_dataset("slab_punching")) == 336
        server.shutdown()
    done = symfrp("datasets", "slab_punching")
    assert done.out.count("\n") == 337 and "Siburg" in done.err
    assert symfrp("datasets", "concrete_strength").refused(
        str(tmp_path / "cache" / "concrete_strength.xls"), "SYMFRP_DATA"
    )


def test_our_own_equations_keep_their_proofs_and_their_credit():
    ours = {name: each for name, each in catalogue().items() if name.startswith("symfrp-")}
    assert len(ours) == 10
    for each in ours.values():
        assert check(each).positive.status == "proved" and each.provenance["credit"] and stated_trends(each)
        assert {trends(each, stated_trends(each))[header].verdict.status for header in stated_trends(each)} == {
            "proved"
        }
