"""The lattice, the templates and the bank, against sums that are written out in full."""

import numpy as np
import pytest
from scipy.special import logsumexp

from exolab_search import Ephemeris, JointSearch, Noise, Photometry, Prior, Visit
from exolab_search.model.parameters import MASS, TILT
from exolab_search.scan.lattice import fold, lattice_of


@pytest.mark.parametrize("numbers", [[0], [-1, 0, 0, 2], range(-60, 61), [-400, -399, 3, 400]])
def test_folding_gathers_a_signal_at_its_own_phase_and_advance(numbers):
    numbers, phases, offset = np.array(numbers), 16, 0.3
    lattice = lattice_of(numbers, phases, is_period_fixed=False)
    advances = lattice.advances[-1]
    turns = 5 / phases + numbers[:, None] * (advances // 3 + offset) / advances
    terms = np.cos(2 * np.pi * (np.arange(phases) / phases - turns)).astype(np.float32)
    table = np.empty((lattice.rows[-1], 2 * phases), np.float32)
    sums = fold(lattice, terms, offset, table)[:, :phases]
    assert sums[advances // 3, 5] > 0.9 * numbers.size
    assert sums[advances // 3].argmax() == 5


@pytest.fixture(scope="module")
def search(observe):
    seen = observe(moon=None, transits=[0, 1, 3], exposure=0.02, cadence=0.02)
    whole = Photometry.checked(seen.time, seen.flux, seen.error)
    catalogue = Ephemeris(period=153.7, epoch=seen.planet.t0, duration=0.42)
    parts = [whole[run] for run in catalogue.windows(whole.time, 5)]
    visits = [Visit(one, Noise(trend=1).whitening(one.time, one.error)) for one in parts]
    return JointSearch(visits, catalogue, Prior(mass_ratio=1e-9, planet_mass=1e-4))


def test_the_statistic_is_the_mean_likelihood_over_massless_moons(search):
    bank, likelihood = search.bank(0), search.likelihood
    planet = bank.planet
    points = np.random.default_rng(0).random((100_000, 14))
    points[:, :7], points[:, MASS] = planet.point, 0
    points[:, TILT] = np.arccos(points[:, TILT]) / (np.pi / 2)
    alone = likelihood.models(planet.point[None])
    residuals = likelihood.samples.flux - alone
    white, scores = likelihood.whiten(residuals)[0], []
    white -= white @ planet.directions.T @ planet.directions
    for part in np.array_split(points, 50):
        signals = likelihood.whiten(likelihood.models(part) - alone)
        norms = np.sum(signals**2, axis=1) - np.sum((signals @ planet.directions.T) ** 2, axis=1)
        scores.append(signals @ white - norms / 2)
    expected = logsumexp(np.concatenate(scores)) - np.log(len(points))
    assert bank.statistics(residuals)[0] == pytest.approx(expected, abs=0.2)


def test_a_curve_has_the_same_statistic_alone_and_among_others(search, observe):
    bank, seen = search.bank(0), observe(transits=[0, 1, 3], exposure=0.02)
    noise = np.random.default_rng(1).normal(0, seen.error, (70, seen.time.size))
    noise[66] = seen.flux - search.likelihood.models(search.alone.points)[0]
    together = bank.statistics(noise)
    for row in (3, 66):
        assert bank.statistics(noise[[row]])[0] == pytest.approx(together[row], rel=1e-3)
    assert together[66] > 100
    assert np.delete(together, 66).max() < 3
