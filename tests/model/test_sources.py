import numpy as np
import pytest

from nestfinder.spatial.grid import Grid

NEXT_SPRING = 12.5
FAR = (50_000, 0)


def both(plant, model):
    return [plant.nests_within(model, centre, 8000) for centre in ((0, 0), FAR)]


def test_a_nest_destroyed_in_july_leaves_far_less_than_one_destroyed_in_december(plant):
    nests = plant.nests([(0, 0), FAR], 3.0, removed=[3.5, 8.5])
    july, december = both(plant, plant.model(NEXT_SPRING, nests=nests))
    assert july < december / 5


def test_its_sightings_leave_little_too(plant, rng):
    seen = plant.sightings(np.vstack([rng.normal(at, 300, (9, 2)) for at in ((0, 0), FAR)]), 3.0)
    nests = plant.nests([(0, 0)], 3.2, removed=3.5)
    destroyed, never_found = both(plant, plant.model(NEXT_SPRING, sightings=seen, nests=nests))
    assert destroyed < never_found / 5


@pytest.mark.parametrize(
    ("kind", "month", "left"), [("sightings", 6.0, 0), ("nests", 6.0, 0.5), ("sightings", 0.5, 1)]
)
def test_last_seasons_empty_traps_count_if_colonies_were_about(plant, kind, month, left):
    traps = plant.traps(Grid(np.zeros(2), 4000, 10).xy, month, days=30.0)
    model = plant.model(NEXT_SPRING, traps=traps, **{kind: getattr(plant, kind)([(0, 0), FAR])})
    trapped, other = both(plant, model)
    assert trapped / other == pytest.approx(left, abs=0.25)


def test_each_season_without_news_fades_a_record(plant):
    nests = plant.nests([(0, 0), FAR], np.array([-18.0, 6]))
    older, last = both(plant, plant.model(NEXT_SPRING, nests=nests))
    assert older < last / 5
