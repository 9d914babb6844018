"""The proposed clause, in the wording of a design code."""

from symfrp.algebra.latex import as_latex
from symfrp.equation import Equation
from symfrp.equation.kinds import meaning_of
from symfrp.equation.labels import latex_labels
from symfrp.equation.margin_side import SOURCES
from symfrp.equation.shown import as_shown
from symfrp.equation.symbols import SentencePart, condition_text, condition_units
from symfrp.equation.wording import DISCLAIMER, kind_statement, range_text
from symfrp.errors import quoted
from symfrp.report.document import Block, Formula, Section, Text
from symfrp.workflows.calibrate.basis_sections import combinations_in_words
from symfrp.workflows.propose.result import Proposal


def clause_section(result: Proposal) -> Section:
    """Return the numbered provisions. Without a margin the equation cannot be used for design, so it is given alone."""
    clause = result.printed
    if isinstance(result.calibrated, str):
        blocks = [
            Formula(clause),
            _scope(clause, "It applies"),
            Text(f"{kind_statement(clause)} {DISCLAIMER}", "aside"),
        ]
        return Section("The equation", blocks)
    # An amendment has the safe side of its clause.
    source = None if result.is_amendment else result.calibrated.calibration.side_source
    blocks = [
        _scope(clause, "1. This clause shall apply"),
        _about_the_result(
            clause, "2. The design value of ", ", shall be calculated as follows, in the units that are listed:"
        ),
        Formula(clause, is_clause_text=True),
        *_use(result),
        Text(" ".join([kind_statement(clause), *([SOURCES[source]] if source else []), DISCLAIMER]), "aside"),
    ]
    is_recommended = result.recommendation in ("replace", "no clause") or (
        result.is_amendment and result.recommendation == "amend"
    )
    return Section(
        "Proposed clause" if is_recommended else "The clause that was examined, and is not recommended", blocks
    )


def _scope(clause: Equation, opening: str) -> Text:
    """State the limits that are not in the list of symbols."""
    shown = as_shown(clause).equation
    labels, pieces = latex_labels(shown), [SentencePart(f"{opening} only within the limits that are listed")]
    for condition in shown.scope:
        pieces.append(SentencePart(", and where ", as_latex(condition, labels)))
        pieces += [SentencePart(words, labels.get(symbol, "")) for words, symbol in condition_units(condition, shown)]
    only_where = clause.origin.fit.only_where if clause.origin.fit else []
    others = [*(range_text(each) for each in clause.variables if each not in clause.inputs), *only_where]
    ending = f". It is also limited to: {'; '.join(others)}." if others else "."
    plain = "".join(f", and where {condition_text(each, clause)}" for each in clause.scope)
    return Text(f"{pieces[0].words}{plain}{ending}", typeset=[*pieces, SentencePart(ending)])


def _about_the_result(clause: Equation, opening: str, ending: str) -> Text:
    meaning = meaning_of(clause.result, is_result=True).removesuffix(" design value").rpartition(", ")
    what = meaning[0] if meaning[2] in ("lower", "upper") or not meaning[2] else "".join(meaning).removesuffix(",")
    words = f"{opening}the {what or 'result'}, "
    label = latex_labels(clause)[clause.result.symbol]
    return Text(f"{words}{clause.result.symbol}{ending}", typeset=[SentencePart(words, label), SentencePart(ending)])


def _use(result: Proposal) -> list[Block]:
    if (found := result.on_basis) is not None:
        return [
            Text("3. The specified strengths and sizes shall be used."),
            Text(
                "4. The design value shall be at least the factored load effect, with the load factors "
                f"{combinations_in_words(found.basis)}."
            ),
        ]
    if result.printed.safe_side == "higher":
        return [Text("3. The design value is an upper value, and shall not be reduced.")]
    strengths = "3. No strength shall be taken above its mean value."
    if specified := result.specified_inputs:
        strengths = (
            f"3. The specified value shall be used for the input that the tests list as {quoted(specified)}. "
            "No other strength shall be taken above its mean value."
        )
    return [
        Text(strengths),
        Text("4. The design value shall be at least the design load effect."),
    ]
