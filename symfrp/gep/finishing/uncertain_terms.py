"""The terms in which two equations differ, in words."""

from symfrp.algebra.expression import Call, Name, names_in, walk
from symfrp.errors import listed
from symfrp.gep.finishing.candidates import Candidate
from symfrp.gep.finishing.terms import Term
from symfrp.gep.search.inputs import Input
from symfrp.gep.search.problem import Problem


def doubt_notes(chosen: Candidate, rival: Candidate) -> list[str]:
    """Name the terms that only one of the two candidates has. Return no note if they differ only in their constants."""
    ours, theirs = _terms(chosen), _terms(rival)
    differing = [words for key, words in (ours | theirs).items() if (key in ours) != (key in theirs)]
    if not differing:
        return []
    return [f"Another seed may give another equation. These parts are in doubt: {'; '.join(dict.fromkeys(differing))}."]


def _terms(candidate: Candidate) -> dict[object, str]:
    """Return the words for each term, by a key that ignores its constants."""
    problem, (terms, categories, mechanisms) = candidate.whole.problem, candidate.parts
    found: dict[object, str] = {each: f"the table for {each.header}" for each in categories}
    for each in mechanisms.members:
        powers = each.product.powers
        found[powers] = f"the mechanism in {_names(problem, [one for one, _ in powers])}"
    for term in (*terms, *(each.modifier for each in mechanisms.members if each.modifier)):
        inputs = [one for name in names_in(term.formula) for one in problem.vocabulary.terminals[name].inputs]
        found[_form(term)] = f"the {'modifier for' if problem.link.is_clause else 'term in'} {_names(problem, inputs)}"
    return found


def _form(term: Term) -> tuple[str, ...]:
    """Return the term's quantities and functions. A reference value may be absent, a numerator or a divisor."""
    nodes = [
        each.name if isinstance(each, Name) else each.operator
        for each in walk(term.formula)
        if isinstance(each, Name | Call)
    ]
    return term.role, *sorted(each for each in nodes if each not in ("mul", "div"))


def _names(problem: Problem, inputs: list[Input]) -> str:
    return listed([problem.sample.numeric[place].header for place in sorted({each.place for each in inputs})])
