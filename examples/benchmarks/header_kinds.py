"""Measure how often the glossary gives a header its true kind and safe side.

The 200 headers in the folder `headers` are model-written and model-labelled. Half were written before the glossary.
The others were written after it, from the list of kinds alone, and no name was added to the glossary for them.

    python examples/benchmarks/header_kinds.py
"""

from pathlib import Path

import pandas as pd

from symfrp.glossary import kind_named, recognise


def judged() -> pd.DataFrame:
    """Return every header, with a verdict on its kind and, for a result, on its safe side."""
    files = sorted((Path(__file__).parent / "headers").glob("*.csv"), reverse=True)
    headers = pd.concat([pd.read_csv(file, dtype=str).assign(written=file.stem) for file in files], ignore_index=True)
    found = [
        recognise(row.header, cells=_cells(row.values), is_result=row.role == "result") for row in headers.itertuples()
    ]
    headers["kind found"] = [_kind_verdict(kind, true) for kind, true in zip(found, headers["kind"], strict=True)]
    headers["side found"] = [_side_verdict(kind, true) for kind, true in zip(found, headers["safe side"], strict=True)]
    return headers


def _cells(typical):
    return pd.Series([f"text {number}" for number in range(20)] if typical == "text" else [float(typical)] * 20)


def _kind_verdict(kind, true):
    if kind.name == true:
        return "right"
    if not kind.is_known:
        return "unknown"
    return "broader" if kind_named(true).is_a(kind.name) else "wrong"


def _side_verdict(kind, true):
    if pd.isna(true):
        return None
    if kind.safe_side is None:
        return "asked"
    return "right" if kind.safe_side == true else "wrong"


if __name__ == "__main__":
    table = judged()
    for column in ("kind found", "side found"):
        print(pd.crosstab(table["written"], table[column]), end="\n\n")
    print(table[table["kind found"] == "wrong"][["header", "kind"]].to_string(index=False))
