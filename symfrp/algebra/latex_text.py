"""Users' text and names in LaTeX. For any input, the result compiles with pdflatex and runs no command."""

import re
import unicodedata

from symfrp.algebra.naming import greek_name, spelled_out
from symfrp.errors import InputError

_GREEK = frozenset(
    re.findall(
        r"\w+",
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
        "omega varepsilon varphi Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega",
    )
)
_LETTER = rf"(?:[A-Za-z0-9,./()*+-]|\\(?:{'|'.join(sorted(_GREEK))}|ell|max|min|infty)(?![A-Za-z]))"
_WORD = rf"(?:{_LETTER}|\\(?:mathrm|mathit|bar|hat|tilde)\{{(?:{_LETTER}|\\? )+\}})"
_SCRIPT = rf"(?:[A-Za-z0-9*]|\{{(?:{_WORD}| )+\}})"
_LABEL = re.compile(rf"(?>{_WORD}(?:_{_SCRIPT}(?:'+|\^{_SCRIPT})?|(?:'+|\^{_SCRIPT})(?:_{_SCRIPT})?)? *)+")
_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*`"},  # or they could be read as part of the command before
    **{sign: f"\\ensuremath{{{sign}}}" for sign in "<>|"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", '"': r"\texttt{\char34}"},
    **{"°": r"\ensuremath{^\circ}", "²": r"\ensuremath{^2}", "³": r"\ensuremath{^3}", "µ": r"\ensuremath{\mu}"},
    **{"±": r"\ensuremath{\pm}", "×": r"\ensuremath{\times}", "·": r"\ensuremath{\cdot}", "−": r"\ensuremath{-}"},
    **{"≤": r"\ensuremath{\le}", "≥": r"\ensuremath{\ge}", "℃": r"\ensuremath{^\circ}C", "′": "'", "’": "'"},
    **{"–": "--", "—": "---", "ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "æ": r"\ae{}", "ł": r"\l{}"},
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0307\u0308\u030a\u030c\u0327", "`'^~.\"rvc", strict=True))


def escape(text: str) -> str:
    """Escape text for LaTeX's text mode. A character that pdflatex has no glyph for is shown by its Unicode number."""
    return "".join(map(_escape_character, unicodedata.normalize("NFC", " ".join(text.split()))))


def _escape_character(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if character.isascii() and character.isprintable():
        return character
    if (greek := greek_name(character)) in _GREEK:
        return f"\\ensuremath{{\\{greek}}}"
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"


def label_for(name: str) -> str | None:
    """Return the LaTeX for a name as engineers write it: `f'c` gives `f'_{c}`. None if the name is not a symbol."""
    parts = [_simple_label(part.strip()) for part in spelled_out(name).split("/")]
    return "/".join(filter(None, parts)) if len(parts) <= 2 and all(parts) else None


def _simple_label(name: str) -> str | None:
    bare = re.sub("['’′`]", "", name).rstrip("_")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([_ ,]+[A-Za-z0-9]+)*", bare):
        return None
    first, *subscripts = re.split(r"[_ ,]+", bare)
    prime = "'" if re.search("['’′`]", name) else ""
    if first in _GREEK:
        base = f"\\{first}"
    elif re.fullmatch(r"[A-Za-z]([a-z]?\d*|[ct][a-z]|exp|test|max|min|frp)", first) and first != "pH":
        base, subscripts = first[0], [first[1:], *subscripts] if first[1:] else subscripts
    else:
        return f"\\mathrm{{{bare.replace('_', ' ').replace(' ', chr(92) + ' ')}}}{prime}"
    lowered = ",".join(
        f"\\{part}" if part in _GREEK else part if len(part) <= 2 else f"\\mathrm{{{part}}}" for part in subscripts
    )
    return f"{base}{prime}_{{{lowered}}}" if lowered else f"{base}{prime}"


def check_label(label: str) -> None:
    """Check that a label is plain LaTeX mathematics, because an equation file may come from anyone."""
    if label and not (len(label) <= 200 and _LABEL.fullmatch(label)):
        raise InputError(
            f'The label "{label}" is not plain LaTeX mathematics. Use letters, digits, Greek letters, \\mathrm, \\bar, '
            "\\hat, and primes, ^ and _ once each on a symbol."
        )
