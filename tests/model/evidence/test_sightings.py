import numpy as np
import pytest

from nestfinder.model import kernel
from nestfinder.model.evidence.sightings import Foragers
from nestfinder.spatial.grid import Grid


def test_the_kernel_is_a_density_with_the_given_mean_distance():
    grid = Grid(np.zeros(2), 30_000, 1500)
    squared = grid.squared_from(grid.centre).astype(float)
    share = kernel.density(squared, kernel.scale_m(400)) * grid.cell_m**2
    assert share.sum() == pytest.approx(1, abs=0.002)
    assert (share * np.sqrt(squared)).sum() == pytest.approx(400, abs=2)


def test_sightings_around_a_nest_give_the_nest(plant, rng):
    seen = plant.sightings(rng.normal([300, -200], 320, (60, 2)))
    grid, weight = plant.posterior(Foragers.of(seen, 395), range(60))
    assert grid.moments(weight)[0] == pytest.approx([300, -200], abs=90)


def test_a_vague_position_pulls_less_than_a_sharp_one(plant):
    seen = plant.sightings([(-300, 0), (300, 0)], uncertainty_m=[0.0, 1500.0])
    grid, weight = plant.posterior(Foragers.of(seen, 395), [0, 1])
    assert grid.moments(weight)[0][0] < -150


def test_one_garden_is_one_sighting_with_its_latest_time(plant, rng):
    pooled = plant.sightings(rng.normal(0, 4, (20, 2)), np.linspace(4, 5, 20)).pooled()
    assert (len(pooled), pooled.seen[0]) == (1, 5)
