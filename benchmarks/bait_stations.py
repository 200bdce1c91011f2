"""Real bait stations: how far site 1 is from the nest, leaving each nest out of the fit in turn.

Usage: python benchmarks/bait_stations.py [FOLDER]   (flights.csv and nests.csv, joined by `case`)
"""

import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import shapely
from scipy.optimize import minimize

import nestfinder
from nestfinder.model.evidence import flights as model
from nestfinder.spatial.projection import GEOD, Projection
from nestfinder.species import VELUTINA


def true_tracks(flights, nests):
    """For each track: what it measured, and how its nest really lay."""
    rows = []
    for case, some in flights.groupby("case"):
        plane = Projection.fit(some.latitude, some.longitude)
        latitude, longitude = some.latitude.to_numpy(), some.longitude.to_numpy()
        tracks = model.Flights(
            plane.to_metres(latitude, longitude),
            *np.zeros((2, len(some))),
            plane.grid_bearing(latitude, longitude, some.bearing_deg.to_numpy()),
            some.round_trip_min.to_numpy(),
            some.hornet.factorize()[0],
        ).tracks(VELUTINA.range_m)
        nest = plane.to_metres(*nests.loc[case, ["latitude", "longitude"]])[0]
        east, north = (nest - tracks.xy).T
        off_rad = tracks.bearing_rad - np.arctan2(east, north)
        measures = (off_rad, tracks.scatter_rad, tracks.trip_min, np.hypot(east, north))
        rows += [(case, *track) for track in zip(*measures, strict=True)]
    return pd.DataFrame(rows, columns=["case", "off_rad", "scatter_rad", "trip_min", "distance_m"])


def fit(tracks):
    """The law of greatest likelihood."""
    off_rad, scatter_rad, trip_min, distance_m = tracks.drop(columns="case").to_numpy().T

    def misfit(logs):
        law = model.Law(*np.exp(logs))
        # `station` is a density over the plane, beyond a margin of `swerve_m`.
        station = law.station(distance_m, VELUTINA.range_m) * (distance_m + law.swerve_m)
        fits = (
            law.bearing(off_rad, scatter_rad, distance_m),
            law.trip(trip_min, distance_m),
            station,
        )
        return -np.nansum(np.log(fits))

    start = np.log([0.2, 20, 1, 100, 0.3, 0.3, 1])
    return model.Law(*np.exp(minimize(misfit, start).x).round(3).tolist())


def averaged(flights):
    """The plain control: each bearing, at 100 m for a minute of its station's quickest trip."""
    timed = flights.dropna(subset=["bearing_deg", "round_trip_min"])
    quickest = timed.groupby(["latitude", "longitude"]).round_trip_min.transform("min")
    starts = timed[["longitude", "latitude", "bearing_deg"]].to_numpy().T
    longitude, latitude, _ = GEOD.fwd(*starts, 100 * quickest.to_numpy())
    return (longitude.mean(), latitude.mean()) if len(timed) else (np.nan, np.nan)


def score(flights, nest):
    plan = nestfinder.locate(flights, k=1)
    site, region = plan.sites.iloc[0], plan.region(1, 0.9)
    return {
        "miss_m": GEOD.inv(site.longitude, site.latitude, nest.longitude, nest.latitude)[2],
        "averaged_m": GEOD.inv(*averaged(flights), nest.longitude, nest.latitude)[2],
        "held": shapely.contains_xy(region, nest.longitude, nest.latitude),
        "area_ha": abs(GEOD.geometry_area_perimeter(shapely.orient_polygons(region))[0]) / 1e4,
    }


def main(folder="../shared/data/bait_stations"):
    flights = pd.read_csv(Path(folder) / "flights.csv")
    nests = pd.read_csv(Path(folder) / "nests.csv", index_col="case")
    tracks, rows = true_tracks(flights, nests), {}
    for case, nest in nests.iterrows():
        with patch.object(model, "LAW", fit(tracks[tracks.case != case])):
            rows[case] = score(flights[flights.case == case], nest)
    table = pd.DataFrame(rows).T.astype(float)
    medians = np.median(np.random.default_rng(0).choice(table.miss_m, (2000, len(table))), axis=1)
    print(table.round(1).to_string(), f"Fitted to all the nests: {fit(tracks)}", sep="\n")
    print(
        f"Median miss {table.miss_m.median():.0f} m "
        f"(95% interval {np.quantile(medians, 0.025):.0f} to {np.quantile(medians, 0.975):.0f}). "
        f"Averaging misses by {table.averaged_m.median():.0f} m. "
        f"The 90% regions hold {table.held.sum():.0f} of {len(table)} nests, "
        f"with a median area of {table.area_ha.median():.1f} ha."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
