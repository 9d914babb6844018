"""Reading a Word file back, as pandoc sees it."""

import html
import json
import re
import subprocess

import docx
from docx.oxml.ns import qn

from support.machine import program
from symfrp.algebra.parser import parse_formula

_WORDS = {r"\cdot": "*", r"\times": "*", r"\div": "/", r"\leq": "<=", r"\geq": ">=", r"\pi": "pi", "×": "*", "÷": "/"}
_WORDS |= {"−": "-", r"\left(": "(", r"\right)": ")", r"\left|": "abs(", r"\right|": ")", r"\,": "*", "\u2009": " "}


def pandoc_blocks(file):
    command = [program("pandoc", "pandoc"), "--from", "docx", "--to", "json", file]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["blocks"]


def nodes(tree, kind):
    """The content of every node of one kind, in order."""
    if isinstance(tree, dict) and tree.get("t") == kind:
        return [tree.get("c")]
    parts = tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ()
    return [found for part in parts for found in nodes(part, kind)]


def tex_in(tree):
    return [tex for _, tex in nodes(tree, "Math")]


def table_rows(table):
    """Return the rows of a table's body, each as a list of cells."""
    return [row[1] for body in table[4] for row in body[3]]


def plain_rows(file):
    return [[cell.text for cell in row.cells] for table in docx.Document(file).tables for row in table.rows]


def words_of(folder, *names):
    """Return the text of the named documents in Word, HTML and LaTeX."""

    def read(name):
        word, rows = docx.Document(folder / f"{name}.docx"), plain_rows(folder / f"{name}.docx")
        page = re.sub(r"<[^>]*>", " ", (folder / f"{name}.html").read_text(encoding="utf-8"))
        in_word = " ".join([*(each.text for each in word.paragraphs), *(cell for row in rows for cell in row)])
        return in_word, html.unescape(page), (folder / f"{name}.tex").read_text(encoding="utf-8")

    return dict(zip(("Word", "page", "LaTeX"), map(" ".join, zip(*map(read, names), strict=True)), strict=True))


def fields_in(file):
    """Each field's instruction, and the text that it shows."""
    fields = docx.Document(file).element.iter(qn("w:fldSimple"))
    return [(field.get(qn("w:instr")), "".join(each.text for each in field.iter(qn("w:t")))) for field in fields]


def formula_from(tex, symbols):
    """Convert TeX to a formula. `symbols` maps pieces of TeX to symbols."""
    labels = "|".join(map(re.escape, sorted(symbols, key=len, reverse=True)))
    others = r"\\text\{[^{}]*\}|\\(?:begin|end)\{matrix\}|\\[a-zA-Z]+"
    tex = re.sub(f"({labels})|{others}", lambda found: f" {symbols[found[1]]} " if found[1] else found[0], tex)
    tex = tex.replace(r"\text{log}_{10}", "log10")
    tex = re.sub(r"\\text\{([^{}]*)\}", r" \1 ", tex)
    tex = re.sub(r"\\left\\\{|\\right\.|\\ ", " ", tex)
    tex = re.sub(r"([\d.]+) \\times 10\^\{(-?) ?(\d+)\}", r"\1e\2\3", tex)
    for word, meaning in _WORDS.items():
        tex = tex.replace(word, meaning)
    tex = re.sub(r"\|([^|]*)\|", r"abs(\1)", tex)
    rules = [
        (r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))"),
        (r"\\sqrt\[3\]\{([^{}]*)\}", r"cbrt(\1)"),
        (r"\\sqrt\{([^{}]*)\}", r"sqrt(\1)"),
        (r"\^\{([^{}]*)\}", r"^(\1)"),
        (r"(?<![\w\]}^])\{([^{}]*)\}", r"(\1)"),
        (r"\\begin\{matrix\}((?:(?!\\begin)[^{}])*?)\\end\{matrix\}", _conditional),
    ]
    while "{" in tex:
        before = tex
        for pattern, replacement in rules:
            tex = re.sub(pattern, replacement, tex, flags=re.DOTALL)
        assert tex != before, tex
    return parse_formula(" ".join(tex.split()))


def _conditional(found):
    rows = [row.split("&") for row in found[1].split("\\\\") if row.strip()]
    return "(" + " else ".join(f"({value}) {test.replace('otherwise', '')}" for value, test in rows) + ")"
