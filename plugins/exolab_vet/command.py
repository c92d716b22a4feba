"""`exolab vet`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import exolab
from exolab.console import JsonFlag, print_json, print_table, results_only
from exolab.spreadsheet import write_csv

_EACH = "Once for all files, or once for each."
_SYSTEMS = "bjd, bkjd, btjd, rjd (BJD − 2400000), mjd, or the BJD of time 0."


def _option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, show_default=False)


def vet(
    files: Annotated[
        list[Path] | None, typer.Argument(help="Light curves of one star, as FITS or text.")
    ] = None,
    period: Annotated[float | None, _option("DAYS", "The planet's period.")] = None,
    epoch: Annotated[
        float | None, _option("T0", "A mid-transit, as a full BJD or in the files' time.")
    ] = None,
    duration: Annotated[float | None, _option("HOURS", "From first to last contact.")] = None,
    planet: Annotated[
        str | None, _option("NAME", "Take the ephemeris and siblings from the NASA archive.")
    ] = None,
    catalogue: Annotated[Path | None, _option("FILE", "A saved export of that archive.")] = None,
    sibling: Annotated[
        list[str] | None, _option("PERIOD,EPOCH,HOURS", "Another planet, to be masked.")
    ] = None,
    time_system: Annotated[
        list[str] | None, _option("NAME", f"Of files that state none: {_SYSTEMS} {_EACH}")
    ] = None,
    epoch_system: Annotated[
        str | None, _option("NAME", "Of the epoch, where the files do not settle it.")
    ] = None,
    instrument: Annotated[
        list[str] | None, _option("NAME", f"Each has its own limb darkening. {_EACH}")
    ] = None,
    exposure: Annotated[
        list[float] | None, _option("MINUTES", f"If not the step between samples. {_EACH}")
    ] = None,
    flux_unit: Annotated[
        str | None, _option("UNIT", "Of flux around 0: fraction, percent, ppt or ppm.")
    ] = None,
    star_radius: Annotated[float | None, _option("SUNS", "Gives sizes in Earth radii.")] = None,
    controls: Annotated[int | None, _option("N", "1,000 unless given. 0 is a first look.")] = None,
    injections: Annotated[
        int | None, _option("N", "Moons of each size for the radius limit. 30 unless given.")
    ] = None,
    posterior: Annotated[
        bool, typer.Option("--posterior", help="Also sample the moon's posterior with emcee.")
    ] = False,
    report: Annotated[Path | None, _option("FILE.html", "Also write the report here.")] = None,
    targets: Annotated[Path | None, _option("FILE.csv", "Vet a list of targets.")] = None,
    output: Annotated[Path | None, _option("FILE.csv", "Write the list's ranking.")] = None,
    jobs: Annotated[int, typer.Option(min=1, help="Local processes for a list.")] = 1,
    scheduler: Annotated[str | None, _option("ADDRESS", "Of Dask, for a list.")] = None,
    changed_code: Annotated[
        Literal["keep", "redo"] | None, _option("keep|redo", "A list's runs of older code.")
    ] = None,
    seed: int = 0,
    tags: Annotated[list[str] | None, typer.Option("--tag", help="A label for the run.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Search real light curves for a moon, and store the verdict and its report as a run."""
    from exolab_vet.api import config_of, parse_sibling

    if bool(files) == bool(targets):
        raise exolab.InputError("Give either light curves or --targets with a list of them.")
    if (report and targets) or (output and files):
        raise exolab.InputError("--report is for one target, and --output for --targets.")
    _require_place(report or output, [*(files or []), targets, catalogue])
    options: dict[str, Any] = {
        "period": period, "epoch": epoch, "duration_hours": duration, "planet": planet,
        "catalogue": catalogue, "siblings": [parse_sibling(one) for one in sibling or []],
        "time_system": time_system, "epoch_system": epoch_system, "instrument": instrument,
        "exposure_minutes": exposure, "flux_unit": flux_unit, "star_radius": star_radius,
        "controls": controls, "injections": injections, "posterior": posterior, "seed": seed,
    }  # fmt: skip
    if targets:
        from exolab_vet.survey.ranking import vet_list

        sweep = {"jobs": jobs, "scheduler": scheduler, "changed_code": changed_code}
        with results_only():
            rows = vet_list(targets, options, tags=tags or [], **sweep)
        _show_ranking(rows, output, as_json)
        return
    from exolab_vet.report.summary import print_summary

    config = config_of(files or [], options)
    run = exolab.run_and_show("vet", config, tags=tags or [], as_json=as_json, show=print_summary)
    if report:
        run.download("report.html", report)
    elif not as_json:
        print(f"`exolab runs artifacts {run.id} report.html` fetches its report.")


def _require_place(target: Path | None, inputs: list[Path | None]) -> None:
    if target and target.resolve() in {path.resolve() for path in inputs if path}:
        raise exolab.InputError(f"{target} is an input, and would be overwritten.")
    if target and target.is_dir():
        raise exolab.InputError(f"{target} is a folder. Name a file.")


def _show_ranking(rows: list[dict[str, Any]], output: Path | None, as_json: bool) -> None:
    columns, cells = list(rows[0]), [list(row.values()) for row in rows]
    if output:
        write_csv(output, columns, cells)
    if as_json:
        print_json(rows)
    else:
        print_table(columns[:-1], [row[:-1] for row in cells])
    if unfinished := [row for row in rows if row["statistic"] is None]:
        is_input = all(row["verdict"] == "refused" for row in unfinished)
        error = exolab.InputError if is_input else exolab.ExolabError
        raise error(f"{len(unfinished)} of {len(rows)} targets were not vetted.")
