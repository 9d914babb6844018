"""A running job: its name, its stage, and the front as it grows."""

import time

from nicegui import ui

from symfrp.app import charts
from symfrp.app.frame import box, button, hint
from symfrp.app.job_pages import TITLES
from symfrp.projects.processes import Process
from symfrp.projects.runs import Run


class ProgressPanel:
    """The progress of the running job. It is shown on every job's page, whichever job runs."""

    def __init__(self) -> None:
        self._run: Run | None = None
        with box("stack", "tight", "progress") as self._whole:
            with box("line"):
                self._label = ui.label().classes("grow").props("role=status")
                button("Stop", self._stop).props("dense")
            # Nothing here is animated. A browser's animation takes processor time from the job.
            self._bar = ui.linear_progress(0, show_value=False, size="8px").props("instant-feedback")
            hint("It runs in the background. You may look at other tabs, or close this one.")
            with box() as self._chart_box:
                self._chart = ui.echart(charts.growing_front(), renderer="svg").classes("growing")
        self._whole.set_visibility(False)

    def show(self, run: Run | None) -> None:
        """Show how far a job has got; or nothing, if none is running."""
        self._run = run
        self._whole.set_visibility(run is not None)
        if run is None:
            return
        process = run.process
        self._label.set_text(f"{TITLES[run.job.name]}, {time.monotonic() - process.started:.0f} s. {_stage(process)}")
        self._bar.set_value(process.done / process.steps)
        self._chart_box.set_visibility(bool(process.front))
        if self._chart.options["series"][0]["data"] != (points := charts.growing_points(process.front)):
            self._chart.options["series"][0]["data"] = points

    def _stop(self) -> None:
        if self._run is not None:
            self._run.process.stop()


def _stage(process: Process) -> str:
    if process.done >= process.steps:
        return "Working out the scores, the proofs and the margin"
    if process.steps > 1:
        return f"{process.stage}: {process.done} of {process.steps} fits"
    return process.stage + (f": {process.generations} generations so far" if process.generations else "")
