"""Fixtures and short steps for the tests in Chromium. The beams are simulated."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

import symfrp
from support.projects import BEAMS, V
from support.running_app import running_app
from symfrp.projects.project import Project

expect.set_options(timeout=30_000)

JOB = {"timeout": 150_000}
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with running_app(tmp_path_factory.mktemp("projects")) as started:
        yield started


@pytest.fixture(scope="module")
def made(app):
    """A folder that was made outside the app."""
    BEAMS.assign(study=BEAMS["study"] + MARKUP).to_csv(app.root / "beams.csv", index=False)
    settings = {"max_evaluations": 4000, "folds": 2, "codes": "csa-s806-12-shear", "report": False}
    symfrp.derive(app.root / "beams.csv", V, **settings, out=app.root / "made")
    return app.root / "made"


@pytest.fixture
def project(made, request):
    return Project(Path(shutil.copytree(made, made.parent / request.node.name[5:30])))


@pytest.fixture
def visit(browser, app):
    """Open tabs, then assert that none raised an error, opened a dialog or contacted another host."""
    context, trouble = browser.new_context(viewport={"width": 1366, "height": 768}), []
    own = ("http://127.0.0.1:", "blob:http://127.0.0.1:", "data:")
    context.on("weberror", lambda error: trouble.append(error.error))
    context.on("dialog", lambda dialog: trouble.append(dialog.message) or dialog.dismiss())
    context.on("request", lambda each: each.url.startswith(own) or trouble.append(each.url))

    def open_tab(where="/", tab="tests", of=app):
        path = where if isinstance(where, str) else f"/project/{where.folder.name}/{tab}"
        page = context.new_page()
        page.goto(f"{of.origin}{path}?token={of.token}")
        return page

    yield open_tab
    context.close()
    assert trouble == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def field(page, label):
    return page.get_by_label(label, exact=True).locator("visible=true").first


def menu(page, label):
    """Locate a whole menu control. Its text is the selected option."""
    return page.locator(".q-select").filter(has=page.get_by_label(label, exact=True)).locator("visible=true").first


def press(page, name):
    button(page, name).first.click()


def pick(page, label, option):
    menu(page, label).locator(".q-select__dropdown-icon").click()
    page.get_by_role("option", name=option, exact=isinstance(option, str)).first.click()
    if page.locator(".q-select--multiple.q-field--focused").count():
        page.keyboard.press("Escape")
    expect(page.get_by_role("option")).to_have_count(0)


def type_in(page, label, text, fold=None):
    """Type into a field and leave it. To click a button straight from a field, use `field(...).fill`."""
    if fold:
        page.get_by_text(fold, exact=True).wait_for()
        if not field(page, label).is_visible():
            page.get_by_text(fold, exact=True).click()
    field(page, label).fill(text)
    if not field(page, label).evaluate("input => input === document.activeElement"):
        field(page, label).fill(text)  # a closing menu took the focus, so the text was lost
    field(page, label).blur()


def go_to(page, tab):
    page.locator(".bar").get_by_role("link", name=tab, exact=True).click()
    page.locator(".screen").wait_for()


def drop(page, name, content):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})


def downloaded(page, link):
    with page.expect_download() as waiting:
        page.get_by_role("link", name=link, exact=True).click()
    return waiting.value


def report(page):
    return page.frame_locator(".report")
