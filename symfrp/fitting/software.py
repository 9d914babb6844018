"""Fingerprints of the software, so that work saved by one installation is never mistaken for another's."""

import hashlib
import sys
from functools import cache
from pathlib import Path

import joblib


def source_digest() -> str:
    """Return a hash of symfrp's own source."""
    sources = sorted(file.read_text(encoding="utf-8") for file in Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256("".join(sources).encode()).hexdigest()


@cache
def software_digest() -> str:
    """Return a hash of symfrp's source and of the versions of all installed libraries."""
    # The name of a library's record holds its version, and reading every record would take far longer.
    libraries = sorted(record.name for folder in sys.path for record in Path(folder).glob("*.*-info"))
    return joblib.hash((source_digest(), libraries))
