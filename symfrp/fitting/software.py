"""Fingerprints of the software, so that work saved by one installation is never taken for another's."""

import hashlib
import sys
from functools import cache
from pathlib import Path

import joblib


def source_digest() -> str:
    """Changes with symfrp's own source."""
    sources = sorted(file.read_text(encoding="utf-8") for file in Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256("".join(sources).encode()).hexdigest()


@cache
def software_digest() -> str:
    """Changes with symfrp's source, and with the version of any installed library."""
    # The name of a library's record holds its version, and reading every record would take far longer.
    libraries = sorted(record.name for folder in sys.path for record in Path(folder).glob("*.*-info"))
    return joblib.hash((source_digest(), libraries))
