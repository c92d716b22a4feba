"""The HTML report of one run, or of several."""

from collections.abc import Sequence

from exolab.pages import Page
from exolab.records.store.run import Run
from exolab.records.store.schema import Status
from exolab.records.views import charts, tabulation
from exolab.records.views.comparison import compare, headline_results
from exolab.records.views.grouping import group_runs

MAX_SIDE_BY_SIDE = 8
MAX_IMAGES = 24


def report(runs: Sequence[Run], title: str = "") -> Page:
    """One run in full, or several with their means over seeds and their differences."""
    if len(runs) == 1:
        return _one_run(runs[0])
    page = Page(title or f"{len(runs)} runs")
    completed = sum(run.status == Status.COMPLETED for run in runs)
    page.paragraph(f"{completed} of {len(runs)} runs completed.")
    if groups := group_runs(runs, (), headline_results(runs)):
        page.heading("Results")
        page.table(*tabulation.group_table(groups))
        if drawn := charts.group_means(groups):
            limit = _first(len(groups), charts.MAX_GROUPS, "groups")
            page.image(drawn, f"Mean and standard deviation over seeds{limit}.")
    page.heading("Runs")
    page.table(*tabulation.as_table(runs, tabulation.listing_columns(runs)))
    _add_curves(page, runs)
    _add_differences(page, runs)
    for run in runs:
        if run.notes or run.traceback:
            page.heading(f"Run {run.id}")
            page.paragraph(run.notes)
        if run.traceback:
            page.preformatted(run.traceback)
    return page


def _one_run(run: Run) -> Page:
    page = Page(f"Run {run.id}: {run.experiment}")
    page.table(*tabulation.overview(run))
    for title, table in tabulation.result_tables(run).items():
        page.heading(title)
        page.table(*table)
    for name in [name for name in run.artifacts if name.endswith(".png")][:MAX_IMAGES]:
        page.image(run.artifact(name), name)
    _add_curves(page, [run])
    if run.metrics:
        page.heading("Metrics")
        page.table(*tabulation.metric_table(run))
    page.heading("Config")
    page.table(*tabulation.pairs(run.config))
    for title, text in (("Traceback", run.traceback), ("Output", run.output)):
        if text.strip():
            page.heading(title)
            page.preformatted(text)
    page.heading("Environment")
    page.table(*tabulation.pairs(run.host))
    page.table(["package", "version"], run.versions.items(), fold="Installed packages")
    return page


def _add_curves(page: Page, runs: Sequence[Run]) -> None:
    if drawn := charts.learning_curves(runs):
        page.heading("Learning curves")
        page.image(drawn, f"Each metric by step{_first(len(runs), charts.MAX_RUNS, 'runs')}.")


def _add_differences(page: Page, runs: Sequence[Run]) -> None:
    if len(runs) > MAX_SIDE_BY_SIDE:
        return
    page.heading("Side by side")
    for part, differing in compare(runs).items():
        if differing:
            page.table(*tabulation.side_by_side(runs, differing), fold=part.capitalize())


def _first(count: int, limit: int, what: str) -> str:
    return f", for the first {limit} {what}" if count > limit else ""
