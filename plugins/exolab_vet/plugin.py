"""What this plugin offers."""

import exolab

_VET = "Search real light curves for a moon, and give a verdict."
_INJECTED = "Planets and moons of the physical prior in a real star's noise."


@exolab.hookimpl
def exolab_components() -> list[exolab.Component]:
    """The task `vet` and the simulator `injected`."""
    return [
        exolab.Component("task", "vet", "exolab_vet.task:Vet", _VET),
        exolab.Component("simulator", "injected", "exolab_vet.simulator:Injected", _INJECTED),
    ]


@exolab.hookimpl
def exolab_commands() -> list[exolab.Command]:
    """`exolab vet`."""
    return [exolab.Command("vet", "exolab_vet.command:vet", _VET)]
