import numpy as np
import pytest

from nestfinder.spatial.grid import Grid


@pytest.fixture
def model(plant, rng):
    return plant.model(
        sightings=plant.sightings(rng.normal(0, 300, (8, 2))),
        nests=plant.nests(rng.normal(3000, 1500, (6, 2))),
        searches=plant.searches([(300, 0), (3000, 3000)]),
    )


@pytest.mark.parametrize("cells", [300, 900])
def test_the_drawing_and_the_sample_hold_the_same_nests(model, cells):
    drawn = model.intensity.draw(Grid(np.zeros(2), 30_000, cells)).sum()
    expected, low, high = model.nests_left()
    assert drawn == pytest.approx(expected, rel=0.04)
    assert low < expected < high


def test_the_parts_sum_to_the_drawing(model):
    grid = Grid(np.array([100.0, 0]), 600, 24)
    background, _, by_colony = model.intensity.parts(grid)
    assert background + by_colony.sum(axis=0) == pytest.approx(model.intensity.draw(grid), rel=1e-3)


def test_the_nests_on_two_halves_of_the_ground_add_up(model):
    west, east = (model.nests_left(lambda xy, s=s: 1.0 * (s * xy[:, 0] > 0))[0] for s in (-1, 1))
    assert min(west, east) > 1
    assert west + east == pytest.approx(model.nests_left()[0])
