"""An Equation as a workbook, a LaTeX or Word document, or a function in Python, MATLAB or VBA."""

from symfrp.export.csv_text import to_csv, write_csv
from symfrp.export.excel import to_excel
from symfrp.export.file_names import export_stem
from symfrp.export.latex import to_latex
from symfrp.export.matlab import to_matlab
from symfrp.export.python import to_python
from symfrp.export.vba import to_vba
from symfrp.export.word import to_word

__all__ = ["export_stem", "to_csv", "to_excel", "to_latex", "to_matlab", "to_python", "to_vba", "to_word", "write_csv"]
