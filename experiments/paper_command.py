"""`exolab paper`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

import exolab
from exolab.console import JsonFlag, print_json, results_only
from exolab.pages import Page
from exolab.records.store.code import differing_code, named

from .paper_figures import FIGURES
from .paper_results import LIMIT, above_the_limit, budgets, method
from .paper_tables import TABLES

SECTIONS = TABLES | FIGURES
_SET_1_LIMIT = {"classifier": None, "baseline": LIMIT, "baseline_curves": None}


def paper(
    parts: Annotated[
        list[str] | None, typer.Argument(help="Such as table-4 or figure-5. Without any, all.")
    ] = None,
    scale: Literal["smoke", "laptop", "paper"] = "laptop",
    jobs: Annotated[int, typer.Option(min=1, help="How many local processes.")] = 1,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Of Dask.")] = None,
    changed_code: Annotated[
        Literal["keep", "redo"] | None,
        typer.Option(help="What to do with earlier runs whose components' code has changed."),
    ] = None,
    report_only: Annotated[
        bool, typer.Option("--report-only", help="Run nothing; use what is stored.")
    ] = False,
    output: Annotated[Path, typer.Option("--output", "-o")] = Path("paper.html"),
    as_json: JsonFlag = False,
) -> None:
    """Repeat the tables and figures of Alshehhi et al. 2020, and write a report.

    Repeating the command keeps what has completed and resumes the rest.
    """
    if unknown := [part for part in parts or () if part not in SECTIONS]:
        raise exolab.InputError(f"'{unknown[0]}' is not one of {', '.join(SECTIONS)}.")
    if report_only and (jobs > 1 or scheduler):
        raise exolab.InputError("--report-only runs nothing, so it takes no --jobs or --scheduler.")
    grid = {"scale": scale}
    sweep = partial(exolab.sweep, jobs=jobs, scheduler=scheduler, changed_code=changed_code)
    with exolab.replacing(output) as draft, results_only():
        if not report_only:
            sweep("paper-setup", grid | _SET_1_LIMIT)
            for part in parts or ["paper"]:
                sweep(part, grid, name=f"{part}-{scale}")
        page, counts = report(parts or list(SECTIONS), scale, changed_code)
        if report_only and not any(count["completed"] for count in counts.values()):
            raise exolab.InputError(f"No such run is stored at the {scale} scale. See --scale.")
        draft.write_text(page.html(), encoding="utf-8")
    if as_json:
        print_json({"output": output, "parts": counts})
    else:
        print(f"Wrote {output}.")
    unfinished = [part for part, count in counts.items() if count["completed"] < count["runs"]]
    if unfinished and not report_only:
        raise exolab.ExolabError(f"Not all runs of {', '.join(unfinished)} completed.")


def report(
    parts: Sequence[str], scale: str, changed_code: Literal["keep", "redo"] | None
) -> tuple[Page, dict[str, dict[str, int]]]:
    """The page for these parts, and how many of each part's runs have completed. Runs nothing."""
    page = Page(f"The exomoon paper, repeated at the {scale} scale")
    page.paragraph(
        "Alshehhi, Rodenbeck, Gizon & Sreenivasan 2020, A&A 640, A41. Rates are in per cent, as "
        "the mean ± the standard deviation between seeds. The limit is the optimal detector on the "
        "same test curves: no method can beat its accuracy but by chance."
    )
    if scale == "smoke":
        page.paragraph("This scale only shows that everything runs. Its numbers mean nothing.")
    find = partial(exolab.find_sweep, changed_code=changed_code)
    limit, _ = find("paper-setup", {"scale": scale} | _SET_1_LIMIT)
    counts = {}
    for part in parts:
        title, write = SECTIONS[part]
        runs, total = find(part, {"scale": scale})
        counts[part] = {"completed": len(runs), "runs": total}
        page.heading(title)
        if len(runs) < total:
            page.paragraph(f"Only {len(runs)} of its {total} runs have completed.")
        if differing := differing_code(run.document for run in runs):
            page.paragraph(f"Its runs come from different code: {named(differing)}.")
        scored = [run for run in runs if "accuracy" in run.result]
        for run in above_the_limit(scored, [*limit, *(r for r in scored if method(r) == LIMIT)]):
            page.paragraph(f"Run {run.id} lies above the limit, so its labels have leaked.")
        if scored:
            page.paragraph(budgets(scored))
        if runs:
            write(page, runs, limit)
    return page, counts
