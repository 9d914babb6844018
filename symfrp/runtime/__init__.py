"""Where results go: folders that are written whole, and single files. Nothing here knows any job."""

from symfrp.runtime.folder import ResultFolder
from symfrp.runtime.single_file import claim_file, unused_path

__all__ = ["ResultFolder", "claim_file", "unused_path"]
