import numpy as np
import pandas as pd
import pytest

import nestfinder
from nestfinder.spatial.projection import GEOD


@pytest.fixture(scope="session")
def outbreak():
    """Makes simulated records: four colonies 4 km apart, and doubtful reports from homes."""

    def make(latitude=51.0, longitude=4.0, *, sizes=(16, 12, 8, 5), doubtful=20):
        rng = np.random.default_rng(0)

        def around(east_km, count, metres):
            lon, lat, _ = GEOD.fwd(longitude, latitude, 90, 1000 * east_km)
            start = np.full(count, lon), np.full(count, lat)
            lon, lat, _ = GEOD.fwd(
                *start, rng.uniform(0, 360, count), rng.uniform(0.2, 1, count) * metres
            )
            return pd.DataFrame({"latitude": lat.round(6), "longitude": lon.round(6)})

        parts = [
            around(4 * n, size, 450).assign(status="confirmed") for n, size in enumerate(sizes)
        ]
        parts += [around(6, doubtful, 9000).assign(status=s) for s in ("rejected", "unverified")]
        table = pd.concat(parts, ignore_index=True)
        days = pd.Timestamp("2024-08-01") + pd.to_timedelta(table.index % 28, unit="D")
        return table.assign(
            id="r" + table.index.astype(str),
            date=days.strftime("%Y-%m-%d"),
            kind="sighting",
            species="Vespa velutina",
            notes="ring 555-0199",
        )

    return make


@pytest.fixture(scope="session")
def results(outbreak):
    return nestfinder.locate(outbreak(), k=2, start=(51.0, 4.2)).results


@pytest.fixture(scope="session")
def fieldwork(outbreak):
    """The outbreak, with one record of every other kind."""
    others = pd.DataFrame(
        [
            {"kind": "flight", "latitude": 50.997, "bearing_deg": 0, "round_trip_min": 4},
            {"kind": "trap", "latitude": 51.01, "count": 0, "days": 7},
            {"kind": "search", "latitude": 51.02, "radius_m": 200, "detection": 0.8},
            {"kind": "nest", "latitude": 51.05, "removed": "no", "id": "standing"},
            {"kind": "nest", "latitude": 51.06, "removed": "2024-08-21"},
            {"kind": "nest", "latitude": 51.07, "removed": "no", "date": "2023-08-20"},
        ]
    ).assign(longitude=4.0, status="confirmed", species="Vespa velutina")
    table = pd.concat([outbreak(), others], ignore_index=True).fillna({"date": "2024-08-20"})
    return nestfinder.locate(table, k=2).results
