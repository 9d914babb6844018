"""The shared code that turns equations, clauses and models into rankings and verdicts.

`run_trials` gives every rival's held-out predictions, and `judge` ranks them. `derive`, `compare`, `propose` and the
app all call these two functions, so they cannot disagree.
"""

from symfrp.workflows.comparison.rivals import Rival, Subject
from symfrp.workflows.comparison.standings import Standings, judge
from symfrp.workflows.comparison.trials import Trials, run_trials

__all__ = ["Rival", "Standings", "Subject", "Trials", "judge", "run_trials"]
