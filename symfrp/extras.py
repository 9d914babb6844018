"""The optional extras."""

from importlib.util import find_spec


def advice_if_missing(wanted_by: str, module: str, extra: str) -> str | None:
    """How to install the extra that supplies `module`; None if it is there. The module is not imported."""
    if find_spec(module) is not None:
        return None
    return f'{wanted_by} needs the "{extra}" extra. In the symfrp clone, run: pip install ".[{extra}]"'
