"""The panels that choose rows: by study, and by a condition."""

from collections import Counter
from contextlib import suppress
from functools import partial

from symfrp.app.controls import Menu, TextField, TickList
from symfrp.app.frame import hint
from symfrp.app.panels.columns import Decide
from symfrp.app.wording import label_of
from symfrp.errors import InputError, counted, listed
from symfrp.projects.cleaning import decisions
from symfrp.projects.cleaning import steps as st
from symfrp.projects.cleaning.applying import study_names
from symfrp.projects.cleaning.review import Review

_MOST_STUDIES = 2000
_MOST_SYMBOLS = 40
_NO_FILLING, _ALL_ROWS = "no", "mean"


class StudiesPanel:
    """A box for each study. A study whose box is empty is left out."""

    def __init__(self, decide: Decide) -> None:
        self._about = hint()
        self._ticks = TickList(partial(decide, decisions.set_studies), searchable=True)

    def show(self, found: Review) -> None:
        """List the studies in the order of the file, each with the count of its rows that are in use."""
        names, column = [], ""
        with suppress(InputError):
            column = decisions.study_column(found)
            names = study_names(found.sheet, column).tolist()
        steps = [each for each in found.cleaning.steps if isinstance(each, st.LeaveOutStudy) and each.column == column]
        left_out, counts = {each.name for each in steps}, Counter(filter(None, names))
        used = Counter(name for name, row in zip(names, found.sheet.rows, strict=False) if row not in found.left_out)
        notes = {
            name: counted(count, "test") if used[name] == count else f"{used[name]} of {count} tests"
            for name, count in list(counts.items())[:_MOST_STUDIES]
        }
        self._ticks.show({name: name not in left_out for name in notes}, notes)
        self._ticks.set_visibility(bool(notes))
        more = f"These are the first {_MOST_STUDIES} of {len(counts)}." if len(counts) > len(notes) else ""
        self._about.set_text(more if notes else "Under Columns, give one column the role “study”.")


class FormulasPanel:
    """Fields that add a condition, a column or a clause's column, and the choice of filling empty cells."""

    def __init__(self, decide: Decide) -> None:
        self._decide = decide
        self._where = TextField("Keep rows where", partial(self._add, st.KeepWhere))
        self._where.set(hint="As in: a/d >= 2.5, or: fibre in (GFRP, BFRP). Press Enter to add it to the steps.")
        self._define = TextField("New column", partial(self._add, st.Define))
        self._define.set(hint="A header, “=” and a formula, as in: area (mm2) = b * d")
        self._symbols = hint()
        self._map = TextField(label_of("map"), self._add_mapping)
        self._map.set(hint="Where a clause takes the wrong column, or finds none. As in: bw = Web width")
        self._filling = Menu("Empty inputs", self._fill)

    def show(self, found: Review) -> None:
        """List the symbols that a formula can use."""
        self._where.show("")
        self._define.show("")
        self._map.show("")
        self._symbols.set_text(f"Symbols: {listed(found.naming.symbols.values(), _MOST_SYMBOLS)}.")
        choices = {_NO_FILLING: "leave the test out", _ALL_ROWS: "fill with the column's mean"}
        choices |= {
            f":{each.id}": f"fill with the mean in each {each.name}" for each in found.with_role("category", "study")
        }
        steps = [each for each in found.cleaning.steps if isinstance(each, st.FillEmpty)]
        picked = _NO_FILLING if not steps else _ALL_ROWS if steps[0].within is None else f":{steps[0].within}"
        self._filling.show(picked, {picked: picked[1:]} | choices if picked not in choices else choices)

    def _add(self, kind: type, text: str) -> None:
        if text.strip():
            self._decide(decisions.write_formula, kind, text)

    def _add_mapping(self, text: str) -> None:
        if text.strip():
            self._decide(decisions.map_symbol, text)

    def _fill(self, picked: str) -> None:
        within = None if picked == _ALL_ROWS else picked[1:]
        self._decide(decisions.set_filling, None if picked == _NO_FILLING else st.FillEmpty(within=within))
