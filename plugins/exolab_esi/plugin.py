"""What this plugin offers."""

from functools import partial

import exolab

_needing_torch = partial(exolab.Component, requires=("torch",), extra="esi")


@exolab.hookimpl
def exolab_components() -> list[exolab.Component]:
    return [
        _needing_torch(
            "regressor",
            "polynomial",
            "exolab_esi.models.published:Polynomial",
            "The study's polynomial without cross terms, of any degree.",
        ),
        _needing_torch(
            "regressor",
            "tanh-network",
            "exolab_esi.models.published:TanhNetwork",
            "The study's network, with any layer sizes.",
        ),
        _needing_torch(
            "regressor",
            "sparse-network",
            "exolab_esi.models.sparse:SparseNetwork",
            "A network on log inputs that learns which of them to ignore.",
        ),
        _needing_torch(
            "regressor",
            "mixture-network",
            "exolab_esi.models.mixture:MixtureNetwork",
            "A network that gives a whole distribution for each row.",
        ),
        _needing_torch(
            "task",
            "esi",
            "exolab_esi.tasks.study:Study",
            "Learn the Earth Similarity Index from a catalogue's columns.",
        ),
        _needing_torch(
            "task",
            "esi-gaps",
            "exolab_esi.tasks.gaps:Gaps",
            "Learn to score planets whose radius or flux is unknown.",
        ),
    ]


@exolab.hookimpl
def exolab_commands() -> list[exolab.Command]:
    summary = "Rank planets by the Earth Similarity Index."
    return [exolab.Command("esi", "exolab_esi.command:esi", summary)]
