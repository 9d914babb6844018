"""The one error that bad input raises, and the wording that its messages share."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user supplied cannot be used. The message names the cause and the remedy."""


class SearchStoppedWarning(UserWarning):
    """Ctrl-C ended a search, and the model holds its best so far."""


def listed(items: Iterable[object], most: int = 12) -> str:
    texts = [str(item) for item in items]
    shown = ", ".join(texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most} more"


def quoted(items: Iterable[object], most: int = 12) -> str:
    return listed((f'"{item}"' for item in items), most)


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count} {singular if count == 1 else plural or singular + 's'}"


def suggestion(wanted: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or nothing when none is near."""
    by_case = {name.casefold(): name for name in known}
    folded = wanted.casefold()
    without_unit = [name for name in by_case if name.split("(")[0].strip() == folded.split("(")[0].strip()]
    nearest = without_unit or get_close_matches(folded, by_case, n=1, cutoff=0.5)
    return f' Did you mean "{by_case[nearest[0]]}"?' if nearest else ""
