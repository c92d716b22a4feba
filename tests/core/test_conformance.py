import broken_components as broken
import pytest

from exolab.registry import registry
from exolab.testing import check_component, checks

COMPONENTS = [
    pytest.param(one.kind, one.name, id=one.name)
    for plugin in registry().plugins
    for one in plugin.components
    if one.name != "needy"
]


@pytest.mark.parametrize(("kind", "name"), COMPONENTS)
def test_every_installed_component_conforms(kind, name):
    problems = {check.name: check.problem() for check in checks(kind, name)}
    assert problems == dict.fromkeys(problems)


@pytest.mark.parametrize(
    ("kind", "component", "rule", "problem"),
    [
        ("classifier", broken.Incomplete, "has the interface", "lacks fit, score, save, load"),
        ("classifier", broken.LossyOptions, "has storable options", "come back the same"),
        ("classifier", broken.Unseeded, "follows its seed", "another output"),
        ("classifier", broken.Overconfident, "gives valid output", "from 0 to 1"),
        ("classifier", broken.Meddling, "leaves inputs untouched", "changed its inputs"),
        ("classifier", broken.Relative, "treats rows apart", "other rows"),
        ("classifier", broken.Forgetful, "saves and loads", "other outputs"),
        ("classifier", broken.Pickling, "saves and loads", "is a pickle"),
        ("classifier", broken.Compressing, "saves and loads", "is a pickle"),
        ("classifier", broken.CompressingLikeJoblib, "saves and loads", "is a pickle"),
        ("classifier", broken.Torching, "saves and loads", "is a pickle"),
        ("classifier", broken.Trusting, "saves and loads", "allow_pickle"),
        ("task", broken.Homebound, "works in a worker", "another process"),
        ("task", broken.Resultless, "gives valid output", "mapping"),
        ("simulator", broken.Sequential, "draws each curve from its index", "other curves"),
        ("simulator", broken.SeedBlind, "draws each curve from its index", "two seeds"),
        ("simulator", broken.TwoFaced, "cuts windows from full curves", "differ"),
        ("baseline", broken.Undecided, "gives valid output", "NaN"),
        ("preprocessor", broken.Shortening, "gives valid output", "shape"),
        ("regressor", broken.Fragile, "gives valid output", "finite"),
        ("loss", broken.Unreduced, "gives valid output", "one finite number"),
    ],
)
def test_each_check_bites(kind, component, rule, problem):
    [check] = [check for check in checks(kind, component) if check.name == rule]
    with pytest.raises(AssertionError, match=problem):
        check()


def test_torchs_weights_only_files_pass():
    class Careful(broken.Torching):
        weights_only = True

    [check] = [check for check in checks("classifier", Careful) if check.name == "saves and loads"]
    assert check.problem() is None


def test_a_plain_call_lists_every_failure():
    with pytest.raises(AssertionError, match=r"(?s)follows its seed.*works in a worker"):
        check_component("classifier", broken.Unseeded)
