"""`exolab esi`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import exolab
from exolab.console import JsonFlag, print_json, results_only, say
from exolab.spreadsheet import write_csv

if TYPE_CHECKING:
    from exolab_esi.models.predictor import Predictor


def esi(
    source: Annotated[
        str,
        typer.Argument(
            metavar="CATALOGUE",
            help="A PHL or NASA file, a CSV with name, radius and flux, or 'nasa' or 'phl' to "
            "download the current one.",
        ),
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.csv", help="Write every planet.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write a page with a plot.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="How many planets to show.")] = 20,
    predict: Annotated[
        bool,
        typer.Option(
            "--predict", help="Train a model, as a stored run, for planets without radius or flux."
        ),
    ] = False,
    model: Annotated[
        int | None, typer.Option(metavar="RUN", help="Use the model of an earlier --predict.")
    ] = None,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Download even if today's copy is cached.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Rank planets by the Earth Similarity Index."""
    from exolab_esi.catalogue.sources import read_catalogue
    from exolab_esi.ranking.report import caveats, counts, html_report, print_ranking
    from exolab_esi.ranking.table import as_rows, rank

    if predict and model is not None:
        raise exolab.InputError("--predict trains a model and --model reuses one. Give only one.")
    catalogue = read_catalogue(source, refresh=refresh)
    _check_targets([path for path in (output, report) if path], catalogue.path)
    with results_only():
        if predict:
            model = exolab.run("esi-gaps", {"catalogue": catalogue.path, "rounds": 1}).id
            say(f"The model is stored as run {model}. --model {model} uses it again.")
        ranking = rank(catalogue, None if model is None else _stored_predictor(model))
    if output:
        write_csv(output, list(ranking.columns), as_rows(ranking))
    if report:
        with exolab.replacing(report) as draft:
            draft.write_text(html_report(ranking, catalogue, top, model), encoding="utf-8")
    if as_json:
        planets = [dict(zip(ranking.columns, row, strict=True)) for row in as_rows(ranking)]
        origin = {"catalogue": catalogue.path, "sha256": catalogue.sha256, "model": model}
        print_json({**origin, **counts(ranking), "caveats": caveats(ranking), "planets": planets})
    else:
        print_ranking(ranking, top)


def _check_targets(targets: list[Path], catalogue: Path) -> None:
    if len({path.resolve() for path in (catalogue, *targets)}) <= len(targets):
        raise exolab.InputError("The catalogue, --output and --report must be different files.")


def _stored_predictor(run_id: int) -> Predictor:
    run = exolab.get_run(run_id)
    if run.config["task"] != "esi-gaps":
        raise exolab.InputError(
            f"Run {run_id} ({run.experiment}) has no model for planets without a radius or a flux. "
            "--model takes a run made by --predict or by `exolab run esi-gaps`."
        )
    predictor: Predictor = exolab.load(run_id)
    return predictor
