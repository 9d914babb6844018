"""A Document as one self-contained HTML page. Users' text is escaped by the template, and figures are inert images."""

import base64
from collections.abc import Callable, Container, Mapping, Sequence
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import escape

from symfrp.algebra.printers import number_text
from symfrp.errors import SettingWording, as_option, reworded
from symfrp.files import write_atomically
from symfrp.report.document import Document, Section
from symfrp.report.page_equation import calculator_parts, changes_parts, formula_parts, sentence_parts, working_parts
from symfrp.report.style import as_svg, save_figures
from symfrp.version import __version__
from symfrp.workers import nothing

_FRAME_HEIGHT = "48rem"


def write_pages(
    documents: Mapping[Path, Document],
    with_png: Container[str] = (),
    n_jobs: int = 1,
    meanwhile: Callable[[], object] = nothing,
) -> None:
    """Write pages in one folder, and the folder `figures` beside them. The other arguments are those of `save_figures`."""
    figures = {name: each.figures[name] for each in documents.values() for name in each.shown_figures()}
    images = save_figures(figures, next(iter(documents)).parent, with_png, n_jobs, meanwhile)
    for file, document in documents.items():
        write_atomically(file, render_page(document, images))


def framed_page(document: Document) -> str:
    """Return the page in an iframe for a notebook, so that its styles and calculator do not affect the notebook."""
    page = render_page(document, {name: as_svg(document.figures[name]()) for name in document.shown_figures()})
    style = f"width: 100%; height: {_FRAME_HEIGHT}; border: 0"
    title = escape(document.title)
    return f'<iframe title="{title}" sandbox="allow-scripts" style="{style}" srcdoc="{escape(page)}"></iframe>'


def render_page(document: Document, images: Mapping[str, bytes]) -> str:
    """Return the page as HTML. `images` holds each figure as SVG."""
    return (
        _templates(as_option)
        .get_template("page.html")
        .render(
            title=document.title,
            version=__version__,
            sections=document.printed_sections(),
            images={name: base64.b64encode(svg).decode() for name, svg in images.items()},
        )
    )


def render_sections(sections: Sequence[Section], wording: SettingWording) -> str:
    """Return the sections' prose, tables and formulas as HTML, for a host page that includes `page_styles`."""
    return (
        _templates(wording)
        .get_template("sections.html")
        .render(title="", sections=Document("", sections).printed_sections())
    )


def page_styles() -> str:
    """Return the page's styles as CSS."""
    return _templates(as_option).get_template("page.css").render()


@cache
def _templates(wording: SettingWording) -> Environment:
    environment = Environment(
        loader=PackageLoader("symfrp.report", "templates"), autoescape=True, undefined=StrictUndefined
    )
    environment.filters |= {
        "number": number_text,
        "worded": lambda text: reworded(text, wording),
        "kind": lambda block: type(block).__name__,
        "formula_parts": formula_parts,
        "sentence_parts": sentence_parts,
        "changes_parts": changes_parts,
        "working_parts": working_parts,
        "calculator_parts": calculator_parts,
    }
    return environment
