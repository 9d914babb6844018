"""The app's words for a setting: the label of its field."""

from typing import Any

from symfrp.errors import listed, reworded, settings_in

_LABELS = {
    "file": "Workbook",
    "decimal": "Decimal mark",
    "hidden": "Hidden or struck rows",
    "rename": "Name",
    "units": "Unit",
    "kinds": "Kind",
    "define": "New column",
    "where": "Keep rows where",
    "limit": "A limit of your own",
    "screen": "Screen the tests",
    "exclude_rows": "Leave out",
    "accept": "They are right",
    "impute": "Empty inputs",
    "map": "Column for a clause's symbol",
    "increasing": "Never falls with",
    "decreasing": "Never rises with",
    "free": "May rise and fall with",
    "exponent": "Pinned powers",
    "require": "Must appear",
    "optional": "A member may lack",
    "form": "Known form",
    "correct": "Correct a clause",
    "refit": "Refit a formula",
    "hold": "Constants to hold",
    "dimensionless": "Dimensionless groups only",
    "max_size": "Most nodes",
    "max_evaluations": "Trials",
    "max_time": "Seconds to search",
    "seeds": "Other seeds",
    "png": "Save the figures as PNG too",
    "codes": "Clauses",
    "new_tests": "The equations have not seen these tests",
    "beta": "Reliability index",
    "input_cov": "Scatter of inputs",
    "input_bias": "Bias of inputs",
    "amend": "Amend",
    "load": "Load statistics",
    "meaning": "Meanings of symbols",
    "equation": "Chosen equation",
    "by": "Apart for each",
    "row": "Row to explain on its own",
    "series": "Series",
    "censored_below": "An empty result is below, %",
    "size": "Take at most so many nodes",
    "max_rules": "The most rules",
    "tests": "Specimens",
    "members": "Members to be designed",
    "choose_from": "Specimens to choose from",
    "fix": "Fixed value",
    "bound": "Limits",
    "capacity": "The rig's capacity",
    "at": "Hold other inputs",
    "life": "Service life, years",
    "service_temperature": "Service temperature, °C",
    "retention": "Retention to reach, %",
    "time": "Time column",
    "temperature": "Temperature column",
}
_ROLES = {
    "target": "result",
    "group": "study",
    "weight": "weight",
    "inputs": "input",
    "categorical": "category",
    "exclude": "not used",
}
_ABOUT = {
    "method": "",
    "optimizer": "",
    "rule_base": "readable has a few short rules. In full, each rule tests every input. paper is the literature's set-up.",
    "link": "auto takes mechanisms, if the headers state units.",
    "loss": "auto takes log, if every test is positive.",
    "bias": "slope is Annex D's b.",
    "moisture": "For fib Bulletin 40.",
    "models": "Default: the usual rivals.",
    "baselines": "Default: the usual rivals.",
    "codes": "Those that fit the tests are listed. Default: all of them.",
    "split": "Anything but “study” is less sure, or optimistic.",
    "load": "A bias is the mean load over the nominal one. Snow and wind need a basis, and all three of their figures.",
    "basis": "A family of codes, whose loads, materials and format are used. Default: EN 1990 Annex D alone.",
    "clause": "Those that fit the tests are listed, with the project's own equations that were not derived here.",
    "input_bias": "With a basis: each input's mean in practice, over its specified value.",
    "input_cov": "Each input's coefficient of variation in practice, such as 0.1.",
    "meaning": "For the proposal and for every export.",
    "file": "The new tests, with the headers that Tests shows. A filled-in plan.csv has them.",
    "bound": "Such as 150..600, or ..600.",
    "hold": "One per line: a step, a number, one number of a step as in k_d:0.2, or all.",
    "refit": "A formula whose constants are fitted. A name that is not a symbol is a constant.",
    "form": "The search finds only a factor on it.",
}
"""The help text of each field for which the command's help is not suitable."""
_MOST_SYMBOLS = 30


def label_of(name: str) -> str:
    """Return the label of a setting's field."""
    return _LABELS.get(name, name.replace("_", " ").capitalize())


def as_field(name: str, value: Any) -> str:
    """Word a setting inside a message: “Known form”, “Decimal mark: ,”, or the role “study”."""
    if name in _ROLES:
        return f"the role “{_ROLES[name]}”" + (f" for {value}" if isinstance(value, str) else "")
    if name in ("units", "kinds") and isinstance(value, dict):
        return " and ".join(f"the {name[:-1]} “{each}” for {column}" for column, each in value.items())
    if name == "exclude_rows" and value is not None:
        return f"a step that leaves out row {value}"
    return f"“{label_of(name)}”" if value is None or value is True else f"“{label_of(name)}: {_shown(value)}”"


def in_words(text: str) -> str:
    """Return a message with each setting worded as its field."""
    return reworded(text, as_field)


def about_field(field: Any, found: Any) -> tuple[str, str]:
    """Return the text inside an empty field, and the help under it.

    A formula's example is in the tests' own symbols.
    """
    about = _ABOUT.get(field.name, field.meaning)
    if field.placeholder != "FORMULA":
        return f"{field.default:g}" if isinstance(field.default, int | float) else "", about
    symbols = [found.naming.symbols[each.id] for each in found.with_role("input")]
    example = " * ".join([*symbols[:2], *(f"sqrt({each})" for each in symbols[2:3])])
    constant = "C * " if field.name == "refit" else ""
    return f"such as {constant}{example}", f"{about} Symbols: {listed(symbols, _MOST_SYMBOLS)}."


def without_advice(text: str) -> str:
    """Return a message without its advice, for places where buttons offer the advice.

    The message is cut before the sentence that names its first setting.
    """
    first = next((text.index(f"`{name}=") for name, _ in settings_in(text)), len(text))
    end = text.rfind(". ", 0, first)
    return text if first == len(text) or end < 0 else text[: end + 1]


def _shown(value: Any) -> str:
    return "; ".join(f"{key}={each}" for key, each in value.items()) if isinstance(value, dict) else str(value)
