"""The controls' noise, and their statistic beside that of a full fit."""

from dataclasses import replace

import numpy as np
import pytest

import exolab
from exolab_vet.significance.comparison import Comparison
from exolab_vet.significance.injection import Injector


@pytest.fixture
def injector(sky):
    """On a star with lost samples, and a gap after which its flux jumps."""
    is_kept = np.random.default_rng(0).random(sky.time.size) > 0.04
    is_kept &= (np.abs(sky.time - 230) > 0.21) & (np.abs(sky.time - 270) > 0.21)
    flux = sky.flux() + 4e-3 * ((sky.time > 230) & (sky.time < 270))
    path = sky.write(sky.time[is_kept], flux[is_kept])
    return Injector(
        Comparison(exolab.build("task", "vet", files=[path], **sky.ephemeris).target, 0)
    )


def test_borrowed_noise_has_the_targets_covariance_despite_gaps_and_jumps(injector):
    fluxes = injector.noise.draw(300, np.random.default_rng(0))
    white = injector.fits.free_times.search.likelihood.whiten(fluxes - 1)
    assert not injector.noise.simulated
    assert white.std() == pytest.approx(1, abs=0.06)
    assert np.abs(white).max() < 5.5


def test_the_linear_statistic_is_that_of_a_full_fit(injector, sky):
    free, bank = injector.fits.free_times, injector.fits.bank
    moons = [None] * 4 + [
        replace(sky.moon, radius=radius, mass_ratio=0) for radius in (0.012, 0.016, 0.02)
    ]
    models = [
        np.concatenate([one.model(free.planet, moon) for one in free.aligned]) for moon in moons
    ]
    fluxes = injector.noise.draw(len(moons), np.random.default_rng(0)) * models
    linear = bank.statistics(fluxes - models[0])
    assert linear.max() > 10
    assert linear == pytest.approx(injector.fitted_statistics(fluxes), rel=0.1, abs=1)
