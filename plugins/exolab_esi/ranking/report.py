"""A ranking as people read it, in the terminal and as a page."""

from typing import Any

import pandas as pd

from exolab.console import print_table
from exolab_esi.catalogue.reading import Catalogue
from exolab_esi.ranking.table import as_rows

_COLUMNS = ("rank", "name", "ESI", "90% interval", "basis", "zone", "radius", "flux", "remarks")
_MEANING = "The index compares radius and flux with the Earth's. It does not measure habitability."
_BASES = (
    "A measured score follows from measured values by the exact formula. An estimated one rests "
    "on a radius that the catalogue estimated, or on a limit. A predicted one comes from a model."
)
_UNVERIFIED = (
    "The intervals of predicted scores were calibrated on planets that have a radius and a flux. "
    "They are unverified for microlensing planets, for others unlike those, and above 0.6."
)
_PREVIEWED = 5


def counts(ranking: pd.DataFrame) -> dict[str, int]:
    """How many planets are `ranked`, `flagged` and `unscored`."""
    return {name: len(rows) for name, rows in _sections(ranking).items()}


def caveats(ranking: pd.DataFrame) -> list[str]:
    """The sentences that a reader of this ranking must not miss."""
    return [_MEANING, *([_UNVERIFIED] if (ranking["basis"] == "predicted").any() else [])]


def print_ranking(ranking: pd.DataFrame, top: int) -> None:
    """Print the best `top` planets, and the first few flagged and unscored ones."""
    sections = _sections(ranking)
    for name, rows in sections.items():
        shown = rows.head(top if name == "ranked" else min(top, _PREVIEWED))
        if len(rows):
            share = f"{len(shown):,} of " if len(shown) < len(rows) else ""
            print_table(*_table(shown), title=f"{name.capitalize()}: {share}{len(rows):,}")
    print("", *caveats(ranking), sep="\n")
    if len(sections["unscored"]) and not (ranking["basis"] == "predicted").any():
        print("--predict or --model RUN scores planets that lack a radius or a flux.")


def html_report(ranking: pd.DataFrame, catalogue: Catalogue, top: int, model: int | None) -> str:
    """A self-contained page that unfolds beyond `top` rows. `model` is the id of a run."""
    from exolab.pages import Page
    from exolab_esi.ranking.figure import radius_and_flux

    page = Page(f"Earth Similarity Index: {catalogue.path.name}")
    page.paragraph(" ".join([*caveats(ranking), _BASES]))
    page.image(
        radius_and_flux(ranking),
        "Planets that have a radius and a flux, with lines of equal ESI. Numbers are ranks.",
    )
    for name, rows in _sections(ranking).items():
        if len(rows):
            page.heading(f"{name.capitalize()}: {len(rows):,}")
            page.table(*_table(rows.head(top)))
        if len(rows) > top:
            page.table(*_table(rows[top:]), fold=f"The other {len(rows) - top:,}")
    page.heading("Source")
    facts = [["File", catalogue.path.name], ["SHA-256", catalogue.sha256]]
    if catalogue.table.find("p_name") is not None:
        facts.append(["Credit", "PHL @ UPR Arecibo"])
    if catalogue.table.find("pl_name") is not None:
        facts.append(["Credit", "NASA Exoplanet Archive"])
    page.table(["", ""], [*facts, *([["Model", f"run {model}"]] if model is not None else [])])
    return page.html()


def _sections(ranking: pd.DataFrame) -> dict[str, pd.DataFrame]:
    ranked, unscored = ranking["rank"].notna(), ranking["esi"].isna()
    return {
        "ranked": ranking[ranked],
        "flagged": ranking[~ranked & ~unscored],
        "unscored": ranking[unscored],
    }


def _table(rows: pd.DataFrame) -> tuple[list[str], list[list[Any]]]:
    """Without the columns that are empty in all these rows."""
    cells = [_cells(dict(zip(rows.columns, row, strict=True))) for row in as_rows(rows)]
    used = [n for n in range(len(_COLUMNS)) if any(row[n] for row in cells)]
    return [_COLUMNS[n] for n in used], [[row[n] for n in used] for row in cells]


def _cells(planet: dict[str, Any]) -> list[Any]:
    scored = planet["esi"] is not None
    return [
        planet["rank"],
        planet["name"],
        f"{planet['esi']:.3f}" if scored else None,
        f"{planet['esi_low']:.2f}–{planet['esi_high']:.2f}" if scored else None,
        planet["basis"],
        planet["zone"],
        *(planet[name] and f"{planet[name]:.3g}" for name in ("radius", "flux")),
        ", ".join(filter(None, [planet["flags"], planet["notes"]])),
    ]
