"""Atomic writing of a file, so that a failure leaves the old file intact."""

import os
import secrets
from pathlib import Path

PathLike = str | os.PathLike[str]


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """Write a draft beside the file, then rename the draft to the file.

    Text is UTF-8, and an existing file keeps its permissions.
    """
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as stream:
            stream.write(content.encode() if isinstance(content, str) else content)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        error.filename = os.fspath(path)  # name the user's file, not the temporary draft
        raise
    finally:
        draft.unlink(missing_ok=True)
