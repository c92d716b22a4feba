"""The searches' entry point."""

from exolab import Component, hookimpl

_BASELINES = {
    "delta-bic": ("searches:DeltaBicBaseline", "The best fits with and without a moon, by BIC"),
    "bayes-factor": ("searches:BayesFactorBaseline", "The evidence for a moon, fully marginalised"),
    "ideal": ("ideal:Ideal", "The best that any detector can do where the planet is fixed"),
    "boxcar": ("boxcar:Boxcar", "The light lost beyond the planet's, against a threshold"),
}


@hookimpl
def exolab_components() -> list[Component]:
    """The four baselines."""
    return [
        Component("baseline", name, f"exolab_search.baselines.{target}", summary)
        for name, (target, summary) in _BASELINES.items()
    ]
