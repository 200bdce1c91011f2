import numpy as np
import pytest

from nestfinder.model.evidence.flights import LAW

STATIONS = np.array([(-400, 0), (300, -300), (100, 450)])
NEST = np.array([60, -40])


@pytest.mark.parametrize("measures", [["bearing_rad"], ["trip_min"], ["bearing_rad", "trip_min"]])
def test_three_stations_give_the_nest(plant, measures):
    way = NEST - STATIONS
    true = {
        "bearing_rad": np.arctan2(*way.T),
        "trip_min": LAW.turnaround_min + np.hypot(*way.T) / LAW.speed_m_per_min,
    }
    tracks = plant.flights(STATIONS, **{name: true[name] for name in measures}).tracks(395)
    grid, weight = plant.posterior(tracks, range(3))
    assert np.hypot(*(grid.xy[weight.argmax()] - NEST)) < 60


def test_the_laws_are_densities():
    angle, log_trip = np.linspace(-np.pi, np.pi, 2001), np.linspace(-8, 10, 4001)
    assert np.trapezoid(LAW.bearing(angle, 0, 400), angle) == pytest.approx(1.03, abs=0.01)
    assert np.trapezoid(LAW.trip(np.exp(log_trip), 400), log_trip) == pytest.approx(1, abs=0.01)


def test_a_station_gives_a_track_for_each_direction_and_doubts_a_lone_one(plant):
    bearings = np.radians([358, 2, 0, 4, 356, 180])
    tracks = plant.flights([(0, 0)] * 6, bearing_rad=bearings).tracks(395)
    assert np.cos(tracks.bearing_rad) == pytest.approx([1, -1], abs=0.01)
    assert tracks.doubt[1] > 20 * tracks.doubt[0]


def test_only_each_hornets_quickest_trip_counts(plant):
    flights = plant.flights([(0, 0)] * 5, trip_min=[2.0, 9, 3, 30, 4], hornet=[0, 0, 1, 1, 2])
    assert flights.tracks(395).trip_min == pytest.approx([3])
