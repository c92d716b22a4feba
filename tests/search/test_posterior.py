import json

import emcee
import numpy as np
import pytest

from exolab import plots
from exolab_search import Prior, posterior
from exolab_search.mcmc.aliases import find_aliases
from exolab_search.mcmc.convergence import Convergence
from exolab_transit import PARAMETER_NAMES, chi_squared


def test_it_converges_on_the_true_moon_and_lists_the_true_alias(observe):
    seen, steps = observe(), []
    result = seen.run(posterior, max_steps=30_000, progress=lambda done, _: steps.append(done))
    summary = json.loads(json.dumps(result.summary(), allow_nan=False))
    assert summary["converged"]
    assert summary["effective_samples"] > 2000
    assert steps == sorted(set(steps))
    radius = summary["parameters"]["moon_radius"]
    assert radius["high"] - radius["low"] < 0.003
    assert radius["median"] == pytest.approx(seen.moon.radius, abs=0.0015)
    assert sum(alias.weight for alias in result.aliases) == pytest.approx(1)
    true_alias = min(result.aliases, key=lambda alias: abs(alias.period - seen.moon.period))
    assert true_alias.period == pytest.approx(seen.moon.period, abs=0.01)
    assert true_alias.weight > 0.01
    chi2 = chi_squared(seen.time, seen.flux, seen.error, result.samples)
    assert np.median(chi2) == pytest.approx(seen.true_chi2, abs=12)


def test_without_information_it_returns_the_prior(observe):
    seen = observe(error=1.0, transits=[0, 1], cadence=0.1, reach=0.3)
    result = seen.run(posterior, flux=np.ones(seen.time.size), max_steps=3000)
    drawn = dict(zip(PARAMETER_NAMES, result.samples.T, strict=True))
    uniform = [
        drawn["moon_radius"] / drawn["planet_radius"],
        np.cos(drawn["moon_inclination"]),
        np.log(drawn["moon_period"] / 0.3) / np.log(seen.planet.period / 3**0.5 / 0.3),
        drawn["moon_node"] / (2 * np.pi),
        drawn["moon_phase"] / (2 * np.pi),
    ]
    for values in uniform:
        assert np.quantile(values, [0.1, 0.5, 0.9]) == pytest.approx([0.1, 0.5, 0.9], abs=0.04)


def test_a_short_chain_says_so_and_can_be_drawn_with_fixed_parameters(observe):
    result = observe().run(posterior, max_steps=500, prior=Prior(mass_ratio=(0.01, 0.01)))
    assert not result.converged
    assert "Raise max_steps" in result.summary()["problems"][0]
    figure = result.figure()
    assert "Not converged" in [text.get_text() for text in figure.texts]
    assert plots.png(figure, dpi=30).startswith(b"\x89PNG")


@pytest.mark.parametrize("steps", [999, 1501])
def test_it_takes_as_many_steps_as_it_is_asked_to(observe, monkeypatch, steps):
    taken, run = [], emcee.EnsembleSampler.run_mcmc

    def counted(self, state, count, **options):
        taken.append(count * options.get("thin_by", 1))
        return run(self, state, count, **options)

    monkeypatch.setattr(emcee.EnsembleSampler, "run_mcmc", counted)
    observe(transits=[0, 1], cadence=0.05).run(posterior, max_steps=steps)
    assert taken[0] == 40  # the search for modes
    assert sum(taken[1:]) == steps


def test_walkers_that_keep_to_their_own_modes_have_not_converged():
    chain = np.random.default_rng(0).standard_normal((500, 20, 3))
    assert not Convergence.of(chain, thinning=1).problems
    chain[:, :5, 1] += 10
    (problem,) = Convergence.of(chain, thinning=1).problems
    assert "disagree" in problem


@pytest.mark.parametrize("advance", [0.0, 0.3, 0.99])
def test_each_alias_is_one_peak_wherever_it_falls(advance):
    orbits = np.repeat([20 + advance, 21 + advance, 21.4 + advance], [6000, 3000, 1000])
    orbits += 0.02 * np.random.default_rng(0).standard_normal(orbits.size)
    aliases = find_aliases(np.full(orbits.size, 100.0), 100 / orbits)
    assert [alias.weight for alias in aliases] == pytest.approx([0.6, 0.3, 0.1])
    assert aliases[0].period == pytest.approx(100 / (20 + advance), rel=1e-3)


def test_a_free_advance_has_no_aliases():
    periods = np.random.default_rng(0).uniform(2, 9, 10_000)
    (only,) = find_aliases(np.full(periods.size, 100.0), periods)
    assert only.weight == 1
