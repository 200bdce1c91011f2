import numpy as np
import pandas as pd
import pytest

from nestfinder.spatial.projection import GEOD

ORIGIN = 51.0, 4.0


@pytest.fixture(scope="session")
def at():
    """Simulated records at kilometres east and north of one origin, scattered by `spread_m`."""

    def at(east_km, north_km=0, count=1, spread_m=0, date="2025-08-20", **columns):
        half = np.random.default_rng(count).normal(0, spread_m, (count // 2, 2))
        x, y = (np.vstack([half, -half, np.zeros((count % 2, 2))]) / 1000 + (east_km, north_km)).T
        north, east = (np.full(count, degrees) for degrees in ORIGIN)
        east, north, _ = GEOD.fwd(east, north, np.degrees(np.arctan2(x, y)), 1000 * np.hypot(x, y))
        usual = {"date": date, "kind": "sighting", "species": "Vespa velutina"}
        return pd.DataFrame(
            {"latitude": north.round(6), "longitude": east.round(6), **usual | columns}
        )

    return at


@pytest.fixture(scope="session")
def colonies(at):
    """Four colonies, 6 km apart from west to east, the westernmost with the most sightings."""
    return pd.concat(
        [at(6 * n, 0, size, 250) for n, size in enumerate((20, 14, 10, 6))], ignore_index=True
    )


@pytest.fixture(scope="session")
def nearest():
    """The row of a table that lies nearest to a record, and how far that is in metres."""

    def nearest(table, record):
        there = (np.full(len(table), record[axis].iloc[0]) for axis in ("longitude", "latitude"))
        apart_m = GEOD.inv(*there, table["longitude"].to_numpy(), table["latitude"].to_numpy())[2]
        return table.iloc[apart_m.argmin()], apart_m.min()

    return nearest


@pytest.fixture(scope="session")
def contents():
    return lambda folder: {path.name: path.read_bytes() for path in folder.iterdir()}
