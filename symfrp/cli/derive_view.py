"""A finished derivation on the terminal."""

from symfrp.cli.equation_view import show_equation, show_proofs
from symfrp.cli.terminal import heading, say, say_frame, say_table
from symfrp.equation import Equation
from symfrp.errors import counted
from symfrp.fitting.frames import FITTED_FACTOR
from symfrp.workflows.derive import OURS, POWER_LAW, Derivation, Stopped
from symfrp.workflows.scoring import MAY_FLATTER, metric_name, unseen


def show_derivation(result: Derivation) -> None:
    metric = metric_name(result.tests)
    if result.front is not None:
        heading(f"The front: size against {metric} on the fitted tests (* chosen)")
        say_table(
            ["", "Size", "Error", "Equation"],
            [
                (
                    "*" if each["chosen"] else "",
                    each["size"],
                    f"{each['error']:#.3g}",
                    _searched_step(each["equation"]),
                )
                for each in result.front.to_dict("records")
            ],
            right=(1, 2),
        )
    blend = ["The result is a weighted mean of these rules, whose numbers are cut short here."] if result.rules else []
    show_equation(result.equation, [*blend, *result.rules])
    if hasattr(result.model, "constants_"):
        heading("The refitted constants, with 95% intervals")
        say_frame(result.model.constants_, decimals=0)
    show_proofs(result.proofs, result.trends)
    _show_scores(result, metric)
    if isinstance(result.calibration, str):
        say(f"No characteristic value is given. {result.calibration}")
    else:
        say(
            f"As multiples of the prediction: {'; '.join(f'{name} {value:g}' for name, value in result.margins.items())}."
        )


def show_stopped(stopped: Stopped) -> None:
    show_equation(stopped.equation)
    say(f"This is the best so far, saved as {stopped.file}. It has not been scored on unseen studies.", "yellow")
    say(f"To score and export it, run again with --max-evaluations {stopped.evaluations} as the only limit.")


def _searched_step(equation: Equation) -> str:
    has_form = len(equation.steps) > 1 and equation.steps[-2].description == FITTED_FACTOR
    return str(equation).splitlines()[-2 if has_form else -1]


def _show_scores(result: Derivation, metric: str) -> None:
    scores = result.scores
    heading(f"Score on {unseen(result.tests)}, with the whole procedure repeated in each fold")
    say_table(
        ["Model", metric[0].upper() + metric[1:], "Test / prediction", "Invalid predictions"],
        [
            (
                name,
                "-" if each.headline is None else f"{each.headline:#.3g}",
                "-" if each.bias is None else f"{each.bias:.2f}",
                each.invalid,
            )
            for name, each in scores.items()
        ],
        right=(1, 2, 3),
    )
    if POWER_LAW not in scores:
        say("There is no power law to compare with, because not every test is positive.")
    elif (scores[OURS].log_error or 0) > (scores[POWER_LAW].log_error or 0) + 0.0005:
        say("The derived equation did no better than a plain power law here.", "yellow")
    for name, each in scores.items():
        if each.pooled:
            say(f"{name.capitalize()}: pooled factor for {counted(each.pooled, 'test')} of a level new to the fold.")
    if not result.tests.group:
        say(MAY_FLATTER, "yellow")
