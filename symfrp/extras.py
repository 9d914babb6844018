"""The optional extras."""

from importlib.util import find_spec


def advice_if_missing(wanted_by: str, module: str, extra: str) -> str | None:
    """Return advice on how to install the extra that supplies `module`, or None if the module is installed.

    The module is not imported.
    """
    if find_spec(module) is not None:
        return None
    return f'{wanted_by} needs the "{extra}" extra. In the symfrp clone, run: pip install ".[{extra}]"'
