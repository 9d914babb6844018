"""The commands that list what comes with symfrp: code formulas, kinds of column and test databases."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from symfrp.cli.job_commands import Force
from symfrp.errors import InputError, setting
from symfrp.files import write_atomically


def codes(
    name: Annotated[str | None, Argument(help="An entry to show in full.")] = None,
    design: Annotated[bool, Option("--design", help="Set a clause's safety factors to their design values.")] = False,
) -> None:
    """List the catalogue of code formulas, or show one."""
    from symfrp.report.terminal import Terminal
    from symfrp.workflows.sections.listings import catalogue_document, entry_document

    Terminal().document(entry_document(name, design) if name else catalogue_document())


def kinds() -> None:
    """List the kinds of column in the glossary."""
    from symfrp.report.terminal import Terminal
    from symfrp.workflows.sections.listings import glossary_document

    Terminal().document(glossary_document())


def datasets(
    name: Annotated[str | None, Argument(help="A data set to print as CSV.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write it to this file instead.")] = None,
    original: Annotated[bool, Option("--original", help="Write the workbook as its authors saved it.")] = False,
    force: Force = False,
) -> None:
    """List the public test databases, or fetch one."""
    from symfrp.datasets import DATASETS, load_dataset
    from symfrp.datasets.named import original_file
    from symfrp.export import to_csv, write_csv
    from symfrp.report.terminal import Terminal
    from symfrp.runtime import claim_file
    from symfrp.workflows.sections.listings import datasets_document

    if name is None:
        Terminal().document(datasets_document())
        return
    if original:
        workbook = original_file(name)
        if out is None or out.suffix.lower() != workbook.suffix:
            raise InputError(
                f"The original is a workbook. Add {setting('out')}, with a name that ends in {workbook.suffix}."
            )
        write_atomically(claim_file(out, force), workbook.read_bytes())
    elif out is None:
        sys.stdout.write(to_csv(load_dataset(name)))
    else:
        write_csv(load_dataset(name), claim_file(out, force))
    print(f"Credit: {DATASETS[name].credit} ({DATASETS[name].licence}).", file=sys.stderr)
