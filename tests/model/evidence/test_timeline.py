import numpy as np
import pytest


def test_a_search_counts_for_the_nests_that_were_built_by_then(plant):
    searches = plant.searches(np.zeros((3, 2)), np.array([0.3, 2.5, 5]), detection=1.0)
    now = plant.evidence(searches=searches).of_colonies()
    assert now.searches.detection == pytest.approx([0, 0.5, 1], abs=0.01)


def test_last_weeks_search_counts_in_full_early_in_the_season(plant):
    now = plant.evidence(2.5, searches=plant.searches([(0, 0)], 2.5)).of_colonies()
    assert now.searches.detection == pytest.approx([0.8])


def test_spring_and_other_seasons_say_nothing_of_this_seasons_colonies(plant):
    xy, months = np.zeros((3, 2)), np.array([-6.0, 1, 5])
    now = plant.evidence(sightings=plant.sightings(xy, months), traps=plant.traps(xy, months))
    assert now.of_colonies().sightings.seen.tolist() == now.of_colonies().traps.seen.tolist() == [5]


def test_an_earlier_day_knows_only_what_had_been_reported(plant):
    nests = plant.nests(np.zeros((2, 2)), 3.0, known=[3.5, 4.5])
    assert plant.evidence(nests=nests).before(4).nests.known.tolist() == [3.5]
