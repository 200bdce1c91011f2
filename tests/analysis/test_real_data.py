"""What the plans must do on other people's records. The exact figures are in docs/."""

import numpy as np
import pandas as pd
import shapely

from nestfinder import backtest, locate
from nestfinder.spatial.projection import GEOD


def apart_m(sites, latitude, longitude):
    there = np.full(len(sites), longitude), np.full(len(sites), latitude)
    return GEOD.inv(sites.longitude.to_numpy(), sites.latitude.to_numpy(), *there)[2]


def test_washington_by_kmeans(shared):
    plan = locate(shared / "washington/reports.xlsx", method="kmeans")
    assert (plan.summary["rows_read"], plan.summary["rows_used"]) == (4440, 14)
    for sightings, *centre in [
        (6, 48.99596, -122.58828),
        (5, 48.96599, -122.69955),
        (1, 49.14939, -123.94313),
        (1, 49.02583, -122.81065),
        (1, 48.77753, -122.41861),
    ]:
        assert plan.sites.sightings[apart_m(plan.sites, *centre) < 50].tolist() == [sightings]


def test_washington_goes_to_that_autumns_sightings_and_not_to_nanaimo(shared):
    sites = locate(shared / "washington/reports.xlsx").sites
    assert apart_m(sites, 48.9831, -122.5776)[0] < 1000
    assert apart_m(sites, 49.14939, -123.94313).min() > 50_000


def test_belgium_is_level_with_the_heat_map_and_ahead_of_the_other_controls(shared):
    files = [shared / "belgium/sightings.csv", shared / "belgium/nests.csv"]
    found = backtest(files, as_of="2023-08-12", k=50).table.set_index("method").nests_found
    assert found["forage"] > 0.85 * found["heat map"]
    assert found["forage"] > found.drop(["forage", "heat map"]).max()


def test_bait_station_regions_hold_most_nests(shared):
    flights = pd.read_csv(shared / "bait_stations/flights.csv")
    held = []
    for nest in pd.read_csv(shared / "bait_stations/nests.csv").itertuples():
        plan = locate(flights, where={"case": nest.case}, k=1)
        held.append(shapely.contains_xy(plan.region(1, 0.9), nest.longitude, nest.latitude))
    assert np.mean(held) >= 0.8
