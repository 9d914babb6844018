"""What recurs in other derivations of a given equation, made by repeating the procedure in its record."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from symfrp.assess import Entrant, cross_predict
from symfrp.catalogue.overlap import present_headers
from symfrp.equation import Equation
from symfrp.errors import InputError
from symfrp.regression import RefitRegressor
from symfrp.runtime.context import RunContext
from symfrp.workflows.compare.given_equation import GivenSubject
from symfrp.workflows.defence.analysis import Defence, with_recurrence
from symfrp.workflows.derive.repeats import with_other_seeds


def with_repeats(defence: Defence, given: GivenSubject, seeds: int, context: RunContext) -> tuple[Defence, str | None]:
    """Add what recurs without each fold, and with other seeds. If the derivation is not repeated, say why."""
    if given.procedure is None:
        largest = ", and it has no score on the largest specimens" * given.has_seen_the_tests
        why = given.why_not_repeated
        return defence, f"{why}, so no derivation can be repeated in folds or with other seeds{largest}."
    if isinstance(given.procedure.model, RefitRegressor):
        return defence, "The equation is a refit, so its form is the same in every fold and with every seed."
    try:
        others = _derived_again(given.procedure, given, seeds, context)
    except InputError as error:
        return defence, f"The derivation could not be repeated on these tests. {error}"
    written, tests = given.as_written, given.tests
    headers = present_headers(written, tests.filled_table, str(tests.target.name), given.mapping)
    renamed = {name: [_under(headers, each) for each in found] for name, found in others.items()}
    defence = with_recurrence(defence, _under(headers, written), renamed, list(headers.values()))
    if written.origin.conversion_steps:  # its mechanisms are written in converted inputs, so they would match none
        defence = replace(defence, mechanisms=pd.DataFrame())
    return defence, None


def _derived_again(
    procedure: Entrant, given: GivenSubject, seeds: int, context: RunContext
) -> dict[str, list[Equation]]:
    model, inputs, tests, folds = procedure.model, procedure.inputs, given.tests, given.folds.numbers
    context.listener.begin("Deriving again without each fold", len(set(folds)))
    how = {"imputer": tests.imputer, "weights": tests.weights, "store": context.store, "n_jobs": context.workers}
    with context.on_workers():
        again = cross_predict(
            model, inputs, tests.target, folds, tests.studies, on_fold=context.listener.advance, **how
        )
    filled = replace(tests, inputs=tests.imputer.fill(inputs) if tests.imputer else inputs)
    own_seed = getattr(model, "random_state", None) or 0
    return {"folds": list(again.equations.values()), "seeds": with_other_seeds(model, filled, own_seed, seeds, context)}


def _under(headers: Mapping[str, str], equation: Equation) -> Equation:
    """Rename the variables to the table's headers. No unit is converted, so use the result only to count names."""
    variables = tuple(replace(each, header=headers.get(each.header, each.header)) for each in equation.variables)
    return replace(equation, variables=variables)
