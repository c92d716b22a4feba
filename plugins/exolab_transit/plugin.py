"""The simulators and the `simulate` command."""

from exolab import Command, Component, hookimpl

_SIMULATORS = (
    ("paper-1", "Paper1", "The paper's set 1: one planet; moon radius and noise vary"),
    ("paper-2", "Paper2", "The paper's set 2: ten moon radii at 100 ppm"),
    ("paper-3", "Paper3", "The paper's set 3: an Earth-sized moon at ten noise levels"),
    ("paper-general", "PaperGeneral", "The paper's Table 7: planet, moon and noise all vary"),
    (
        "physical",
        "Physical",
        "Giants with moons that obey Kepler's law and the Roche and Hill limits",
    ),
)


@hookimpl
def exolab_components() -> list[Component]:
    return [
        Component("simulator", name, f"exolab_transit.simulate.simulators:{target}", summary)
        for name, target, summary in _SIMULATORS
    ]


@hookimpl
def exolab_commands() -> list[Command]:
    summary = "Write simulated light curves, or draw one."
    return [Command("simulate", "exolab_transit.command:simulate", summary)]
