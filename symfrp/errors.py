"""The error that bad input raises, and helpers for the wording of messages."""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

SettingWording = Callable[[str, Any], str]
"""A function that words a setting for one interface, from the setting's name and value.

The value is None when only the name is meant.
"""

_SETTING = re.compile(r'`([a-z_]+)=((?:"(?:[^"\\]|\\.)*"|[^`"])*)`')


class InputError(ValueError):
    """Something that the user supplied cannot be used. The message names the cause and the remedy."""

    @property
    def settings(self) -> list[str]:
        """The names of the settings that the message points to."""
        return list(dict.fromkeys(name for name, _ in _SETTING.findall(str(self))))


class SearchStoppedWarning(UserWarning):
    """A warning that Ctrl-C ended a search. The model holds the best result found so far."""


def setting(name: str, value: Any = None) -> str:
    """Format a setting for a message, as a Python keyword argument. Other interfaces reword it with `reworded`.

    Examples
    --------
    >>> print(setting("group"), setting("exclude_rows", "2-7"), setting("units", {"rho": "%"}), setting("force", True))
    `group=` `exclude_rows="2-7"` `units={"rho": "%"}` `force=True`
    """
    text = "" if value is None else str(value) if isinstance(value, bool) else json.dumps(value, ensure_ascii=False)
    return f"`{name}={text}`"


def reworded(text: str, wording: SettingWording) -> str:
    """Return the text with each `setting` reworded by `wording`."""

    def reword(match: re.Match[str]) -> str:
        found = settings_in(match[0])
        return wording(*found[0]) if found else match[0]

    return _SETTING.sub(reword, text)


def settings_in(text: str) -> list[tuple[str, Any]]:
    """Return the name and the value of each `setting` in a message."""
    found = []
    for name, value in _SETTING.findall(text):
        with suppress(ValueError):  # it was the user's own text
            found.append((name, json.loads({"": "null", "True": "true", "False": "false"}.get(value, value))))
    return found


def as_option(name: str, value: Any) -> str:
    """Format a setting as a command-line option: `--exclude-rows 2-7`, `--unit "rho=%"`."""
    flag = option_flag(name)
    if value is None or value is True:
        return flag
    text = "=".join(map(str, *value.items())) if isinstance(value, dict) else str(value)
    is_bare = re.fullmatch(r"\d[\d,.-]*|keep|drop|lower|higher|mean|[A-Z]{3,}", text)
    return f"{flag} {text}" if is_bare else f'{flag} "{text}"'


def printable(text: object, as_options: bool = True) -> str:
    """Return text for a terminal, with no control codes. If `as_options`, each setting is worded as its option."""
    worded = reworded(str(text), as_option) if as_options else str(text)
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in worded)


def option_flag(name: str) -> str:
    """Return the command-line flag of a setting. An option that is given once for each value has a singular name."""
    singular = {
        "units": "unit",
        "kinds": "kind",
        "codes": "code",
        "models": "model",
        "baselines": "baseline",
        "formats": "format",
        "system": "units",
    }
    return f"--{singular.get(name, name).replace('_', '-')}"


def listed(items: Iterable[object], most: int = 12) -> str:
    """Join the first `most` items with commas, and give the count of any others."""
    texts = [str(item) for item in items]
    shown = ", ".join(texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most} more"


def joined_by_and(items: Iterable[str]) -> str:
    """Join a few phrases as in "a, b and c"."""
    *others, last = [*items] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def quoted(items: Iterable[object], most: int = 12) -> str:
    """Join the items as `listed` does, with each item in quotation marks."""
    return listed((f'"{item}"' for item in items), most)


def counted(count: int, singular: str, plural: str = "") -> str:
    """Return a count with its noun, as in "1 row" or "2 rows"."""
    return f"{count} {singular if count == 1 else plural or singular + 's'}"


def suggestion(wanted: str, known: Iterable[str]) -> str:
    """Return a sentence that suggests the nearest known name, or an empty string if no name is near."""
    by_case = {name.casefold(): name for name in known}
    folded = wanted.casefold()
    without_unit = [name for name in by_case if name.split("(")[0].strip() == folded.split("(")[0].strip()]
    nearest = without_unit or get_close_matches(folded, by_case, n=1, cutoff=0.5)
    return f' Did you mean "{by_case[nearest[0]]}"?' if nearest else ""
