"""Reading a workbook's sheet as a grid of cells, as the user sees them."""

import re
import warnings
import zipfile
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from symfrp.algebra.noise import without_noise
from symfrp.columns import FaultyCell
from symfrp.data.appearance import PER_CENT, Appearance, appearance_of
from symfrp.data.grids import MOST_BYTES, MOST_COLUMNS, MOST_ROWS, Grid, PerCent, cleaned, require_size
from symfrp.data.text_runs import is_corrected, is_struck, shown_text
from symfrp.errors import InputError, quoted, setting, suggestion

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


class SeveralSheetsError(InputError):
    """A workbook in which more than one sheet holds a table."""

    def __init__(self, file: Path, sheets: list[str]) -> None:
        super().__init__(f"{file} has several sheets: {quoted(sheets, 30)}. Choose one with {setting('sheet')}.")
        self.sheets = sheets


def workbook_grid(file: Path, sheet: str | int | None) -> Grid:
    """Read the named sheet as a grid, or else the only visible sheet that holds a table."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(file):
            _require_workbook_size(file)
        with CalamineWorkbook.from_path(file) as book:
            chosen = _choose_sheet(book, file, sheet)
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        raise InputError(
            f"{file} cannot be opened as a workbook ({error}). "
            "Open it in your spreadsheet program, and save it again as .xlsx with no password."
        ) from None
    require_size(file, chosen.total_height, chosen.total_width)
    values = np.array(chosen.to_python(skip_empty_area=False, preserve_errors=True) or [[""]], dtype=object)
    seen = _appearance(file, chosen.name)
    looks = seen or Appearance()
    cells = _as_shown(values, looks)
    struck = (looks.struck - looks.runs.keys()) | {place for place, runs in looks.runs.items() if is_struck(runs)}
    for (top, left), (bottom, right) in looks.merges if _is_ods(file) else chosen.merged_cell_ranges or ():
        if top < cells.shape[0] and left < cells.shape[1]:
            cells[top : bottom + 1, left : right + 1] = np.array([cells[top, left]], dtype=object)
            if (top, left) in struck:
                struck.update(product(range(top, bottom + 1), range(left, right + 1)))
    return Grid(
        cleaned(cells),
        hidden_rows=looks.hidden_rows,
        hidden_columns=looks.hidden_columns,
        struck=struck,
        corrected={place for place, runs in looks.runs.items() if is_corrected(runs)},
        shows_formats=bool(seen),
    )


def sheet_names(file: Path) -> list[str]:
    """List the sheets of a workbook. A CSV file, or a file that cannot be opened, has none."""
    from python_calamine import CalamineError, CalamineWorkbook

    if file.suffix.lower() in SUFFIXES:
        with suppress(CalamineError, OSError), CalamineWorkbook.from_path(file) as book:
            return list(book.sheet_names)
    return []


def _is_ods(file: Path) -> bool:
    """Return whether the file is OpenDocument. Calamine cannot report the merged cells of such a workbook."""
    return file.suffix.lower() == ".ods"


def _choose_sheet(book: Any, file: Path, sheet: str | int | None) -> Any:
    from python_calamine import SheetVisibleEnum

    names = book.sheet_names
    wanted = dict(enumerate(names)).get(sheet, sheet) if isinstance(sheet, int) else sheet
    if wanted is not None and wanted not in names:
        raise InputError(f'{file} has no sheet "{sheet}".{suggestion(str(sheet), names)} It has {quoted(names)}.')
    visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
    candidates = [wanted] if wanted else visible or names
    sheets = [book.get_sheet_by_name(name, load_merged_cells=not _is_ods(file)) for name in candidates]
    filled = [each for each in sheets if each.height > 1 and each.width > 1]
    if len(filled) > 1:
        raise SeveralSheetsError(file, [each.name for each in filled])
    if not filled and wanted is None and (hidden := [name for name in names if name not in visible]):
        raise InputError(
            f"No visible sheet of {file} holds a table. It also hides {quoted(hidden)}; name one with {setting('sheet')}."
        )
    return (filled or sheets)[0]


def _appearance(file: Path, sheet: str) -> Appearance | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # the warnings are about features that a copy would lose
            return appearance_of(file, sheet)
    except Exception as error:  # three libraries, each with errors of many kinds
        raise InputError(f"The formats in {file} cannot be read ({error}). Save it again as .xlsx.") from None


def _as_shown(values: np.ndarray, looks: Appearance) -> np.ndarray:
    from python_calamine import CellError

    places = np.array([values.shape, *((row + 1, column + 1) for row, column in looks.unsaved_formulas)])
    cells = np.full(places.max(axis=0), "", dtype=object)
    cells[: values.shape[0], : values.shape[1]] = values
    for row, column in zip(*np.nonzero(np.frompyfunc(type, 1, 1)(values) == CellError), strict=True):
        cells[row, column] = values[row, column].value
    for (row, column), scale in looks.scales.items():
        if row < cells.shape[0] and column < cells.shape[1] and type(cells[row, column]) in (int, float):
            shown = without_noise(scale * cells[row, column])
            cells[row, column] = PerCent(shown) if scale == PER_CENT else shown
    for (row, column), runs in looks.runs.items():
        if row < cells.shape[0] and column < cells.shape[1] and type(cells[row, column]) is str:
            cells[row, column] = shown_text(runs)
    for place, formula in looks.unsaved_formulas.items():
        cells[place] = FaultyCell(formula, "a formula with no saved result; open the workbook and save it")
    return cells


def _require_workbook_size(file: Path) -> None:
    """Refuse a workbook that is too large, judged from the archive's headers.

    The reader would allocate memory for every cell up to the furthest.
    """
    with zipfile.ZipFile(file) as archive:
        if sum(each.file_size for each in archive.infolist()) > 10 * MOST_BYTES:
            raise InputError(f"{file} unpacks to over {MOST_BYTES // 10**5:,} MB, the limit for a workbook.")
        for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
            with archive.open(name) as stream:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', stream.read(4000))
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1])) if corner else 0
            if corner and columns * int(corner[2]) > MOST_BYTES / 2:
                require_size(file, MOST_ROWS * 2 if columns <= MOST_COLUMNS else int(corner[2]), columns)
