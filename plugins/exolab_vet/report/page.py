"""The HTML page that is stored with a run."""

from collections.abc import Sequence
from pathlib import Path

from exolab.pages import Page
from exolab_vet.report import figures, summary
from exolab_vet.significance.vetting import Vetting


def page_of(
    vetting: Vetting, result: summary.Result, transits: bytes, name: str, files: Sequence[Path]
) -> str:
    """A self-contained page. `transits` is the PNG of `figures.transits_figure`."""
    page = Page(f"{name or files[0].name}: {result['verdict']}")
    for reason in result["reasons"]:
        page.paragraph(reason)
    page.table(*summary.evidence_table(result))
    page.paragraph(summary.next_transit(result))

    page.heading("Transits")
    shown, total = figures.MOST_PANELS, len(vetting.fits.gains)
    page.image(
        transits,
        "Each model has its own trends and correlated noise. Below each transit is what the planet "
        "alone leaves, with what the moon adds."
        + f" These {shown} of {total} tell the models apart best."
        * (shown < total),
    )
    count = len(result["transits"])
    fold = f"All {count} transits" * (count > summary.MOST_PRINTED_TRANSITS)
    page.table(*summary.transit_table(result, "flagged", "instrument"), fold=fold)

    page.heading("Tests")
    outcomes = [[o.test, "passed" if o.passed else "failed", o.reason] for o in vetting.outcomes]
    page.table(["test", "outcome", "why"], outcomes)
    if not vetting.outcomes[0].passed:
        page.paragraph("The further tests run only on a target that beats its controls.")
    if vetting.controls.statistics:
        figure = figures.controls_figure(vetting.controls, result["statistic"])
        page.image(figure, "The fitted planet, injected at other times and searched alike.")
    if vetting.recovery:
        page.heading("Which moons would have shown")
        page.image(
            figures.recovery_figure(vetting.recovery, vetting.star_radius),
            "The share of injected moons of each size that beat the controls. Their orbits lie "
            "between the Roche and Hill limits, tilted by up to a radian.",
        )

    page.heading("Best fits")
    page.table(*summary.fit_table(result))
    page.paragraph(
        "Lengths are in stellar radii, times in days and angles in radians. The best moon means "
        "little unless it is a candidate, and many other periods fit about as well."
    )
    page.heading("Instruments")
    page.table(*summary.instrument_table(result))
    page.table(["file"], [[path.name] for path in files], fold="Files")
    return page.html()
