"""Who may use the app, and what it will serve. Every request goes to an app that the test started."""

import json
import socket
from urllib.parse import quote

import pytest
from support.builders import code_beams
from support.running_app import running_app

import symfrp as package
from symfrp.data.grids import MOST_BYTES

SOCKET = "/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
UPGRADE = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec_WebSocket_Version": "13"}
UPGRADE |= {"Sec_WebSocket_Key": "AAAAAAAAAAAAAAAAAAAAAA=="}
ADDRESSES = {
    "/": {},
    "/project/shear/tests": {},
    "/download/shear/derive/equation.toml": {},
    "/export/shear/1/equation/python": {},
    "/clause/csa-s806-12-shear/latex": {},
    "/_nicegui_ws/socket.io/?EIO=4&transport=polling": {},
    SOCKET: UPGRADE,
}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (root := outside / "projects").mkdir()
    code_beams().to_csv(outside / "tests.csv", index=False)
    for folder in (root / "shear", root / "linked-file", outside / "other"):
        package.derive(outside / "tests.csv", "V (kN)", "power-law", report=False, out=folder)
    (root / "shear" / "notes.txt").write_text("mine")
    (root / "linked-folder").symlink_to(outside / "other")
    (root / "linked-file" / "predictions.csv").unlink()
    (root / "linked-file" / "predictions.csv").symlink_to(outside / "tests.csv")
    with running_app(root) as started:
        yield started


def test_it_listens_on_the_loopback_address_alone(app):
    import psutil  # part of the extra that the fixture requires

    sockets = psutil.Process(app.process.pid).net_connections()
    assert [tuple(each.laddr) for each in sockets if each.status == "LISTEN"] == [("127.0.0.1", app.port)]


@pytest.mark.parametrize("path", ADDRESSES)
def test_every_address_needs_the_token_the_host_and_the_origin(app, path):
    own = ADDRESSES[path]
    assert app.ask(path, Origin=app.origin, **own).status == (101 if own else 200)
    refused = [
        app.ask(path, has_cookie=False, **own),
        app.ask(path, Cookie=f"symfrp-{app.port}=wrong", **own),
        app.ask(path, Host=f"example.test:{app.port}", **own),
        app.ask(path, Origin="http://example.test", **own),
        app.ask(path, Origin=f"http://127.0.0.1:{app.port + 1}", **own),
        app.ask(path, Origin="null", **own),
        app.ask(path, Sec_Fetch_Site="same-site", **own),
    ]
    assert [each.status for each in refused] == [403] * len(refused)


def test_the_token_sets_a_cookie_that_scripts_and_other_sites_cannot_use(app):
    cookie = app.ask(f"/?token={app.token}", has_cookie=False).getheader("Set-Cookie")
    assert cookie.startswith(f"symfrp-{app.port}={app.token};") and "HttpOnly" in cookie and "SameSite=Strict" in cookie
    for token in ("", "wrong", quote("ü")):
        assert app.ask(f"/?token={token}", has_cookie=False).status == 403
    assert app.ask(f"/?token={app.token}", has_cookie=False, Host="example.test").status == 403


@pytest.mark.parametrize(
    "path",
    [
        "/download/shear/derive/../../tests.csv",
        "/download/shear/derive/..%2F..%2Ftests.csv",
        "/download/shear/derive/notes.txt",
        "/download/shear/../equation.toml",
        "/download/..%2Fother/derive/equation.toml",
        "/download/../derive/equation.toml",
        "/download/linked-folder/derive/equation.toml",
        "/download/linked-file/derive/predictions.csv",
        "/download/linked-file/derive/all.zip",
        "/export/shear/1/..%2Fother%2Fequation/toml",
        "/clause/..%2Fother%2Fequation.toml/toml",
        "/report/shear/..%2Fother",
        "/download/shear/derive/symfrp-project.json",
    ],
)
def test_it_serves_nothing_but_its_projects_results(app, path):
    assert app.ask(path).status == 404


def test_an_upload_beyond_the_readers_limit_is_refused_before_it_is_read(app):
    assert app.ask("/_nicegui/client/x/upload/1", "POST", Content_Length=str(2 * MOST_BYTES)).status == 413


def test_a_port_in_use_is_named(symfrp, app):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert symfrp("app", "--port", port, "--no-browser").refused(f"Port {port} cannot be used")


def test_a_projects_file_cannot_name_an_equation_outside_it(app):
    file = app.root / "linked-file" / "symfrp-project.json"
    assert app.ask("/export/linked-file/1/equation/toml").status == 200
    state = json.loads(file.read_text(encoding="utf-8"))
    state["equations"][0]["file"] = "../../other/equation.toml"
    file.write_text(json.dumps(state), encoding="utf-8")
    assert app.ask("/export/linked-file/1/equation/toml").status == 404
