"""Fingerprints of the software, so that work saved by one installation is never taken for another's."""

import hashlib
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

import joblib


def source_digest() -> str:
    """Changes with symfrp's own source."""
    sources = sorted(file.read_text(encoding="utf-8") for file in Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256("".join(sources).encode()).hexdigest()


@cache
def software_digest() -> str:
    """Changes with symfrp's source, and with the version of any installed library."""
    return joblib.hash((source_digest(), sorted(f"{each.name} {each.version}" for each in distributions())))
