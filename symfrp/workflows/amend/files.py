"""The files that `amend` writes."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from symfrp.export import to_latex, write_csv
from symfrp.report.document import figure_files
from symfrp.version import __version__
from symfrp.workflows.amend.document import FIGURES, answer_in_words
from symfrp.workflows.amend.result import Amendment
from symfrp.workflows.amend.spec import AmendSpec
from symfrp.workflows.records.report_page import write_page
from symfrp.workflows.records.result_files import describe_tests, records, write_equation_workbook, write_json
from symfrp.workflows.scoring.scores import unseen

REPORT = "amendment.html"
FILES = ("equation.toml", "equation.xlsx", "equation.tex", "amendments.csv", "predictions.csv", "summary.json")
_OTHER = "amendments/rank-{:02d}.toml"
_MOST_RANKS = 20


def file_names(spec: AmendSpec) -> list[str]:
    """List every file that an amendment with these settings may write."""
    others = map(_OTHER.format, range(2, _MOST_RANKS + 1))
    return [*FILES, *others, *((REPORT, *figure_files(FIGURES)) if spec.report else ())]


def rank_in_name(file: str) -> int | None:
    """Return the rank of the amendment from the path of its file, or None for any other file."""
    found = re.fullmatch(r"(?:.*/)?rank-(\d+)\.toml", file)
    return int(found[1]) if found else None


def write_amendment(result: Amendment, draft: Path) -> None:
    """Write the best amendment in three formats, a file for each other amendment, the ranking and the report."""
    files = ["equation.toml", *map(_OTHER.format, result.ranking["rank"][1:])]
    for equation, file in zip(result.equations, files, strict=True):
        (draft / file).parent.mkdir(exist_ok=True)
        equation.save(draft / file)
    write_equation_workbook(result.in_columns, result.tests, draft / "equation.xlsx")
    to_latex(result.equation, draft / "equation.tex")
    write_csv(result.ranking.assign(file=files), draft / "amendments.csv")
    write_csv(result.predictions, draft / "predictions.csv")
    summary = {"symfrp": __version__, **amendment_record(result), "data": describe_tests(result.tests, result.folds)}
    write_json(summary, draft / "summary.json")
    if result.spec.report:
        write_page(result.document, draft / REPORT, result.spec)


def amendment_record(result: Amendment) -> dict[str, Any]:
    """Return every value of the amendment, in a form that JSON can hold."""
    return {
        "clause": result.clause.name,
        "answer": answer_in_words(result),
        "changes": result.changes,
        "equation": str(result.equation),
        "scored_on": unseen(result.tests),
        "errors": {"as written": result.written_error, "rescaled": result.rescaled_error, "amended": result.error},
        "difference": records(pd.DataFrame([result.difference]))[0],
        "amendments": records(result.ranking),
        "drifts": records(result.drifts),
        "inputs": result.sources,
    }
