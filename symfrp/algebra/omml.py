"""Mathematics as Word's own editable equations (OMML).

The input is the LaTeX that `algebra.latex` prints, so Word gets the same brackets and line breaks as other formats.
Anything that has no conversion rule raises an error; nothing is guessed.
"""

from collections.abc import Iterable, Iterator, Sequence
from html import unescape
from itertools import groupby
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

from latex2mathml.converter import convert_to_element

_SCRIPTS = {
    "msub": ("sSub", "e", "sub"),
    "msup": ("sSup", "e", "sup"),
    "msubsup": ("sSubSup", "e", "sub", "sup"),
    "mfrac": ("f", "num", "den"),
}
"""For each MathML tag, the OMML tag followed by the tag of each part."""
_ACCENTS = {"¯": "\u0305", "^": "\u0302", "~": "\u0303"}
_SIGNS = "=+−<>≤≥·×÷/,"
_THIN_SPACE = "\u2009"
_UPRIGHT = "<m:rPr><m:nor/></m:rPr>"
_FONT = '<w:rPr><w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/></w:rPr>'


def _mathml(latex: str) -> Element:
    """Return the MathML tree of the mathematics, with its characters unescaped."""
    root = convert_to_element(latex.replace("<", r"\lt ").replace(">", r"\gt "))
    for node in root.iter():
        node.text = unescape(node.text or "")
    return root


def as_omml(latex: str) -> str:
    """Return the content of an `m:oMath` element, with the prefixes m and w."""
    (row,) = _mathml(latex)
    match list(row):
        case [*start, sign, end] if sign.tag == "mo" and end.tag == "mrow" and not len(end):
            # The formula continues on the next line. LibreOffice marks a final operator as an error, but not text.
            return _sequence(start) + _run(f"{_THIN_SPACE}{sign.text}", _UPRIGHT)
    return _sequence(row)


def _sequence(nodes: Iterable[Element]) -> str:
    """Convert a sequence of nodes. The letters of an upright word make one run."""
    parts: list[str] = []
    for is_word, group in groupby(nodes, lambda node: node.get("mathvariant") in ("normal", "monospace")):
        own = list(group)
        parts += [_run("".join(node.text or "" for node in own), _UPRIGHT)] if is_word else map(_converted, own)
    return "".join(parts)


def _converted(node: Element) -> str:
    text, children = node.text or "", list(node)
    match node.tag:
        case "mrow" if children and children[0].get("form") == "prefix":
            return _bracketed(children)
        case "mrow" | "mtd":
            return _sequence(children)
        case "mi" | "mn":
            return _run(text, _UPRIGHT if node.tag == "mi" and len(text) > 1 else "")
        case "mo":
            return _run(text, "" if text in _SIGNS else _UPRIGHT)
        case "mtext":
            return _run(text.replace("\xa0", " "), _UPRIGHT)
        case "mspace":
            return _run(_THIN_SPACE, "")
        case "msqrt":
            return _element("rad", '<m:radPr><m:degHide m:val="1"/></m:radPr><m:deg/>', _element("e", _sequence(node)))
        case "mroot":
            return _element("rad", *_parts(("deg", "e"), children[::-1]))
        case "mover":
            accent = f'<m:accPr><m:chr m:val="{_ACCENTS[children[1].text or ""]}"/></m:accPr>'
            return _element("acc", accent, *_parts(("e",), children[:1]))
        case "mtable":
            return _element(
                "m", _left_aligned(2), *(_element("mr", *_parts("e" * len(row), list(row))) for row in node)
            )
    name, *places = _SCRIPTS[node.tag]
    return _element(name, *_parts(places, children))


def _bracketed(children: Sequence[Element]) -> str:
    """Convert a bracketed group. The brace of a conditional has no closing brace."""
    opening, *inside = children
    closing = inside.pop().text if inside[-1].get("form") == "postfix" else ""
    brackets = f'<m:dPr><m:begChr m:val="{opening.text}"/><m:endChr m:val="{closing}"/></m:dPr>'
    return _element("d", brackets, _element("e", _sequence(inside)))


def _left_aligned(columns: int) -> str:
    column = f'<m:mcPr><m:count m:val="{columns}"/><m:mcJc m:val="left"/></m:mcPr>'
    return _element("mPr", _element("mcs", _element("mc", column)))


def _parts(names: Iterable[str], nodes: Sequence[Element]) -> Iterator[str]:
    return (_element(name, _sequence([node])) for name, node in zip(names, nodes, strict=True))


def _element(name: str, *content: str) -> str:
    return f"<m:{name}>{''.join(content)}</m:{name}>"


def _run(text: str, style: str) -> str:
    return _element("r", style, _FONT, f'<m:t xml:space="preserve">{escape(text)}</m:t>')
