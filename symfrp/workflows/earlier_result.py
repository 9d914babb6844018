"""Use of a derivation as a job's equation: the job takes its equation, its tests and its cleaning settings."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self, TypeVar

from symfrp.errors import InputError
from symfrp.workflows.amend.spec import AmendSpec
from symfrp.workflows.derive.spec import DeriveSpec
from symfrp.workflows.settings.shared import TESTS, JobSpec, Reading, Screened
from symfrp.workflows.settings.spec import option
from symfrp.workflows.settings.study_file import load_study

EQUATION_FILE = "equation.toml"
Own = TypeVar("Own", bound=JobSpec)
_ROLES = ("target", "group", "impute", "safe_side")


class FromEarlier(JobSpec):
    """A job on an equation and its tests, both of which a derivation can supply."""

    file: Any = option(
        None, "FILE", f"{TESTS} Default: the folder's tests.", "data", is_argument=True, may_be_file=True
    )
    target: str | None = option(None, "COL", "The measured results. Default: the equation's.", "data")

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        """Validate the settings.

        If `equation` is a result folder or a Derivation, missing settings are taken from it.
        """
        return with_earlier_tests(super().of, cls, settings)


def with_earlier_tests(
    checked: Callable[[Mapping[str, Any]], Own], kind: type[Own], settings: Mapping[str, Any]
) -> Own:
    """Return the Spec from `checked`, with the tests and cleaning of the derivation that `equation` names.

    Nothing is inherited if other tests are given, because the derivation's rows and units refer to its own file. For
    the same tests, a given setting replaces the earlier setting, and cleaning is added to the earlier cleaning.
    """
    given = {name: value for name, value in settings.items() if value is not None}
    given["equation"], earlier = _equation_and_settings(given.get("equation"))
    if earlier is None or not _is_same_table(given.get("file", earlier.file), earlier.file):
        if "file" not in given:
            raise InputError(
                "Give the tests too. They can be left out only for a derivation, "
                "or for the folder of a derivation that read its tests from a file."
            )
        return checked(given)
    # An amendment is in its clause's symbols, so it needs the clause's columns too.
    shared = (*Reading.model_fields, *Screened.model_fields, *_ROLES, *(["map"] * isinstance(earlier, AmendSpec)))
    names = [name for name in shared if name in kind.model_fields and name in type(earlier).model_fields]
    inherited = {name: getattr(earlier, name) for name in names}
    own = checked({**inherited, **given})
    return own.model_copy(update={name: _joined(inherited[name], getattr(own, name)) for name in names})


def _equation_and_settings(given: Any) -> tuple[Any, Any]:
    if isinstance(getattr(given, "spec", None), DeriveSpec | AmendSpec):
        return given.equation, given.spec
    if not isinstance(given, str | Path) or not Path(given).is_dir():
        return given, None
    equation, specs = Path(given) / EQUATION_FILE, {each.command: each for each in (DeriveSpec, AmendSpec)}
    study = next((file for each in specs.values() if (file := Path(given) / each.study_file).is_file()), None)
    if not equation.is_file():
        raise InputError(
            f"{given} holds no {EQUATION_FILE}. Give the folder that derive or amend wrote, or an equation file."
        )
    return equation, None if study is None else load_study(study, specs)


def _is_same_table(one: Any, other: Any) -> bool:
    if isinstance(one, str | Path) and isinstance(other, str):
        return Path(one).resolve() == Path(other).resolve()
    return one is other


def _joined(earlier: Any, own: Any) -> Any:
    if isinstance(own, list):
        return list(dict.fromkeys([*earlier, *own]))
    return {**earlier, **own} if isinstance(own, dict) else own
