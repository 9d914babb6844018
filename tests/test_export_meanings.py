"""Meanings and names in exported files."""

from zipfile import ZipFile

import pandas as pd
import pytest

from symfrp import Equation
from symfrp.errors import InputError
from symfrp.export import export_stem, to_matlab, to_vba
from symfrp.workflows.use.export import export
from symfrp.workflows.use.spec import ExportSpec

CLAUSE = "aci-440-1r-15-punching"
RESULT = Equation.load(CLAUSE).result.symbol
FORMATS = ["latex", "word", "excel", "matlab", "vba", "python"]


def text_of(file):
    if file.suffix not in (".docx", ".xlsx"):
        return file.read_text("utf-8")
    with ZipFile(file) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist() if name.endswith(".xml"))


def texts_of(out, **settings):
    export(ExportSpec.of({"equation": CLAUSE, "out": out, "formats": FORMATS, **settings}))
    return [text_of(file) for file in out.glob("equation.*")]


@pytest.mark.parametrize(("system", "depth"), [(None, "d"), ("us", "d (mm)"), ("us", "d (in)")])
def test_meanings_reach_every_file(tmp_path, system, depth):
    texts = texts_of(tmp_path / "out", system=system, meaning={depth: "mean slab depth", RESULT: "cone failure load"})
    assert len(texts) == len(FORMATS)
    assert all("mean slab depth" in text and "cone failure load" in text for text in texts)


def test_meanings_follow_the_columns_of_a_table(tmp_path):
    row = {"Effective depth (cm)": 20, "bo (mm)": 2000, "fc (MPa)": 35, "rho (%)": 1, "Ef (GPa)": 50, "P (kN)": 400}
    meaning = {"Effective depth": "mean slab depth", "fc": "core strength", RESULT: "cone failure load"}
    texts = texts_of(tmp_path / "out", file=pd.DataFrame([row]), target="P", meaning=meaning)
    assert all(words in text for text in texts for words in meaning.values())


def test_a_meaning_for_no_column_is_refused(tmp_path):
    with pytest.raises(InputError) as refusal:
        texts_of(tmp_path / "out", meaning={"span": "clear span"})
    assert refusal.value.settings == ["meaning"]


@pytest.mark.parametrize("words", ["shear_tests_edit_1_design_us", "edit", "end", "numpy", "2024 梁", "", "a b" * 40])
def test_any_words_make_a_name_that_can_be_called(tmp_path, words):
    stem, clause = export_stem(words), Equation.load(CLAUSE)
    assert stem.isidentifier() and stem not in ("edit", "end", "numpy")
    assert f"] = {stem}(" in to_matlab(clause, tmp_path / f"{stem}.m")
    assert f"Public Function eq_{stem}(" in to_vba(clause, tmp_path / f"{stem}.bas")


def test_long_names_keep_their_ends(tmp_path):
    stems = [export_stem(f"{'shear tests ' * 9} design {system}") for system in ("si", "us")]
    modules = {to_vba(Equation.load(CLAUSE), tmp_path / f"{stem}.bas").splitlines()[0] for stem in stems}
    assert stems[1].endswith("_design_us") and len(modules) == 2


def test_a_matlab_file_cannot_shadow_a_standard_function(tmp_path):
    with pytest.raises(InputError):
        to_matlab(Equation.load(CLAUSE), tmp_path / "edit.m")
