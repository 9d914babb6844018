"""The places for results: folders that are written atomically, and single files. No job is imported here."""

from symfrp.runtime.folder import ResultFolder
from symfrp.runtime.single_file import claim_file, unused_path

__all__ = ["ResultFolder", "claim_file", "unused_path"]
