import numpy as np
import pytest
from pyproj import Geod

from nestfinder.spatial.boxes import Box
from nestfinder.spatial.places import COMPASS, nearest_towns, towns

GEOD = Geod(ellps="WGS84")


def test_towns_come_largest_first_from_both_sides_of_greenwich():
    found = towns(Box(-0.6, 51.3, 0.4, 51.7))
    assert found["name"][0] == "London"
    assert found["population"].is_monotonic_decreasing
    assert {"Slough", "Dartford"} <= set(found["name"])
    assert found["longitude"].between(-0.6, 0.4).all()


def test_towns_across_the_180th_meridian():
    found = towns(Box(178, -22, 186, -16)).set_index("name")
    assert found.loc["Suva", "longitude"] == pytest.approx(178.4, abs=0.1)
    assert found["longitude"].max() > 184


@pytest.mark.parametrize("point", range(8))
def test_the_direction_is_from_the_town(point):
    town = towns(Box(-17.5, 66, -17.2, 66.1)).iloc[0]
    east, north, _ = GEOD.fwd(town["longitude"], town["latitude"], 45 * point + 15, 1500)
    found = nearest_towns([north], [east]).iloc[0]
    assert (found["town"], found["direction"]) == (town["name"], COMPASS[point])
    assert found["distance_m"] == pytest.approx(1500, rel=0.005)


def test_the_nearest_town_is_the_nearest_of_all():
    known = towns(Box(-128, 44, -116, 54))
    latitude, longitude = np.random.default_rng(0).uniform([47, -125], [51, -120], (60, 2)).T
    pairs = np.broadcast_arrays(
        longitude[:, None], latitude[:, None], known["longitude"], known["latitude"]
    )
    least_m = GEOD.inv(*pairs)[2].min(axis=1)
    assert nearest_towns(latitude, longitude)["distance_m"].to_numpy() == pytest.approx(
        least_m, rel=0.005
    )


def test_no_position_has_no_town():
    assert nearest_towns([np.nan, 50.85], [np.nan, 4.35])["town"].isna().tolist() == [True, False]
    assert nearest_towns([], []).empty
