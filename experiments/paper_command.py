"""`exolab paper`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

import exolab
from exolab.console import JsonFlag, print_json, results_only
from exolab.pages import Page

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
    grid = {"scale": scale}
    with exolab.replacing(output) as draft, results_only():
        if not report_only:
            exolab.sweep("paper-setup", grid | _SET_1_LIMIT, jobs=jobs, scheduler=scheduler)
            for part in parts or ["paper"]:
                exolab.sweep(part, grid, name=f"{part}-{scale}", jobs=jobs, scheduler=scheduler)
        page, counts = report(parts or list(SECTIONS), scale)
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


def report(parts: Sequence[str], scale: str) -> tuple[Page, dict[str, dict[str, int]]]:
    page = Page(f"The exomoon paper, repeated at the {scale} scale")
    page.paragraph(
        "Alshehhi, Rodenbeck, Gizon & Sreenivasan 2020, A&A 640, A41. Rates are in per cent, as "
        "the mean ± the standard deviation between seeds. The limit is the optimal detector on the "
        "same test curves: no method can beat its accuracy but by chance."
    )
    if scale == "smoke":
        page.paragraph("This scale only shows that everything runs. Its numbers mean nothing.")
    limit, _ = exolab.find_sweep("paper-setup", {"scale": scale} | _SET_1_LIMIT)
    counts = {}
    for part in parts:
        title, write = SECTIONS[part]
        runs, total = exolab.find_sweep(part, {"scale": scale})
        counts[part] = {"completed": len(runs), "runs": total}
        page.heading(title)
        if len(runs) < total:
            page.paragraph(f"Only {len(runs)} of its {total} runs have completed.")
        scored = [run for run in runs if "accuracy" in run.result]
        for run in above_the_limit(scored, [*limit, *(r for r in scored if method(r) == LIMIT)]):
            page.paragraph(f"Run {run.id} lies above the limit, so its labels have leaked.")
        if scored:
            page.paragraph(budgets(scored))
        if runs:
            write(page, runs, limit)
    return page, counts
