import numpy as np
import pytest

from nestfinder.model import kernel
from nestfinder.model.parameters import CATCH_PER_DAY, CATCH_SHAPE
from nestfinder.spatial.grid import Grid

LATTICE = Grid(np.zeros(2), 3000, 15).xy


def counts(rng, *nests):
    rate = sum(np.exp(-np.hypot(*(LATTICE - nest).T) / 250) for nest in nests)
    return rng.poisson(30 * rate).astype(float)


def test_catches_give_the_nest(plant, rng):
    catches, _ = plant.traps(LATTICE, count=counts(rng, (330, -170))).split(395)
    grid, weight = plant.posterior(catches, [catches.count.sum(axis=1).argmax()])
    assert grid.moments(weight)[0] == pytest.approx([330, -170], abs=100)


def test_two_nests_give_two_peaks_and_far_traps_stay_empty(plant, rng):
    nests = np.array([(-2000, -2000), (2000, 1600)])
    catches, empty = plant.traps(LATTICE, count=counts(rng, *nests)).split(395)
    assert catches.xy[catches.count.sum(axis=1) > 10] == pytest.approx(nests)
    assert len(empty) > 150
    assert not empty.count.any()


@pytest.mark.parametrize(("distance_m", "days"), [(0, 2.0), (400, 14.0), (1200, 60.0)])
def test_the_chance_of_an_empty_trap_is_that_of_simulated_colonies(plant, rng, distance_m, days):
    activity = rng.gamma(CATCH_SHAPE, CATCH_PER_DAY / CATCH_SHAPE, 50_000)
    near = kernel.nearness(np.array(distance_m**2.0), kernel.scale_m(395))
    empty = (rng.poisson(activity * days * near) == 0).mean()
    nest = Grid(np.array([[distance_m, 0.0]]), np.ones(1), 1)
    assert plant.traps([(0, 0)], days=days).missed(nest, 395) == pytest.approx(empty, abs=0.01)
