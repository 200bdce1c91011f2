import numpy as np
import pytest
import shapely
from pyproj import Geod

from nestfinder.spatial.boxes import Box
from nestfinder.spatial.land import COAST_ERROR_M, Water, outline

GEOD = Geod(ellps="WGS84")


@pytest.mark.parametrize(
    ("latitude", "longitude", "wet"),
    [
        pytest.param(50.85, 4.35, False, id="Brussels"),
        pytest.param(51.7, 2.5, True, id="North Sea"),
        pytest.param(49.43, -2.36, False, id="Sark"),
        pytest.param(43.5, -87.0, True, id="Lake Michigan"),
        pytest.param(48.0, -88.85, False, id="an island in Lake Superior"),
        pytest.param(-16.85, 179.99, False, id="Taveuni, west of the meridian"),
        pytest.param(-16.8, -179.95, False, id="Taveuni, east of the meridian"),
        pytest.param(-17.5, 180.0, True, id="Koro Sea"),
    ],
)
def test_known_places(latitude, longitude, wet):
    water = Water(Box.around([latitude], [longitude], 20_000))
    assert water.covers([latitude], [longitude]).tolist() == [wet]


def test_water_begins_just_beyond_the_error_of_the_coast():
    box = Box(2.8, 51.1, 3.2, 51.4)
    latitude, longitude = np.random.default_rng(0).uniform([51.2, 2.9], [51.33, 3.1], (400, 2)).T
    lines = shapely.shortest_line(shapely.points(longitude * 0.626, latitude), _narrowed(box))
    offshore_m = shapely.length(lines) * 111_195
    wet = Water(box).covers(latitude, longitude)
    assert 100 < wet.sum() < 300
    assert offshore_m[wet].min() > 0.99 * COAST_ERROR_M
    assert offshore_m[~wet].max() < 1.5 * COAST_ERROR_M


def _narrowed(box):
    return shapely.transform(outline(box).land, lambda xy: xy * [0.626, 1])


@pytest.mark.parametrize("longitude", [-30.0, 179.999])
def test_an_island_that_the_map_lacks_is_kept_for_its_records(longitude):
    east, north, _ = GEOD.fwd([longitude] * 4, [30.0] * 4, [90, 200, 90, 0], [900, 900, 2e3, 2e3])
    water = Water(Box.around([30.0], [longitude], 5000), [30.0], [longitude])
    assert water.covers(north, east).tolist() == [False, False, True, True]


def test_a_grid_keeps_its_shape_and_nothing_outside_the_box_is_water():
    latitude, longitude = np.meshgrid([51.7, 56.0], [2.4, 2.5, np.nan])
    wet = Water(Box(2, 51, 3, 52)).covers(latitude, longitude)
    assert wet.tolist() == [[True, False], [True, False], [False, False]]


def test_an_outline_is_clipped_and_no_larger_than_asked():
    box = Box(5, 45, 11, 60)
    drawn = outline(box, most_points=3000)
    layers = [drawn.land, drawn.lakes, drawn.islands, drawn.rivers]
    assert 1000 < shapely.get_num_coordinates(layers).sum() <= 3000
    assert tuple(shapely.total_bounds(layers)) == box
    assert shapely.intersects_xy(drawn.lakes, 6.55, 46.45)
    assert drawn.rivers.distance(shapely.Point(6.97, 50.94)) < 0.1


def test_an_outline_runs_on_across_the_180th_meridian():
    land = outline(Box.around([-17.1, -16.6], [179.8, -179.7])).land
    assert shapely.intersects_xy(land, [179.95, 180.05], [-16.93, -16.8]).all()


def test_the_open_sea_has_an_empty_outline():
    assert outline(Box(-31, 29, -30, 30)).land.is_empty
