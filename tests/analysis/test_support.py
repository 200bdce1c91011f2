from types import SimpleNamespace

import pandas as pd

import nestfinder
from nestfinder.analysis.observations import observe
from nestfinder.analysis.picking import Picks
from nestfinder.analysis.support import likeliest_site, supporters


def supported(tables, adds=(1.0,)):
    """The rows behind picks at the first rows' places, and each row's likeliest pick."""
    seen = observe(pd.DataFrame(nestfinder.read(pd.concat(tables))), None)
    picks = Picks([SimpleNamespace(xy=xy, adds=it) for xy, it in zip(seen.xy, adds, strict=False)])
    support = supporters(seen, picks, 400, 500)
    return [rows.tolist() for rows in support], likeliest_site(
        seen.xy, picks, support, 400
    ).tolist()


def test_a_bait_station_supports_a_site_from_further_than_a_sighting(field):
    tables = [field.rows([[0, 0], [1500, 0]]), field.flights([[0, 1500], [0, 4000]], [0, 0])]
    assert supported(tables) == ([[0, 2]], [1, 0, 1, 0])


def test_a_sighting_goes_to_its_own_colony_and_not_to_a_better_one_nearby(field):
    tables = [field.rows([[0, 0], [800, 0], [750, 0], [420, 0]])]
    assert supported(tables, adds=(0.9, 0.4))[1] == [1, 2, 2, 1]


def test_a_known_nest_takes_the_sightings_beside_it_until_it_is_destroyed(field):
    seen = field.rows(
        [[0, 0], [700, 0], [700, 50]], date=["2024-09-01", "2024-08-01", "2024-09-01"]
    )
    nest = field.rows([800, 0], kind="nest", date="2024-08-10", removed="2024-08-12")
    assert supported([seen, nest]) == ([[0, 2]], [1, 0, 1, 0])
