import numpy as np
import pandas as pd
import pytest

from nestfinder.spatial.projection import GEOD


class Field:
    """Plants records at metres east and north of an origin, and reads sites back the same way."""

    def __init__(self, latitude=51.0, longitude=4.0):
        self.origin = latitude, longitude
        self.rng = np.random.default_rng(0)

    def rows(self, xy, **columns):
        x, y = np.reshape(xy, (-1, 2)).T.astype(float)
        latitude, longitude = (np.full(len(x), degrees) for degrees in self.origin)
        lon, lat, _ = GEOD.fwd(longitude, latitude, np.degrees(np.arctan2(x, y)), np.hypot(x, y))
        usual = {"date": "2024-09-01", "kind": "sighting", "species": "Vespa velutina"}
        return pd.DataFrame({"latitude": lat, "longitude": lon, **usual, **columns})

    def colony(self, nest, count=20, spread_m=300, **columns):
        """Sightings in opposite pairs, so that their centre is the nest."""
        half = self.rng.normal(0, spread_m, (count // 2, 2))
        return self.rows(np.vstack([half, -half]) + nest, **columns)

    def flights(self, stations, nest, timed=True, **columns):
        """An exact flight from each station."""
        way = np.subtract(nest, np.reshape(stations, (-1, 2)))
        measures = {"bearing_deg": np.degrees(np.arctan2(*way.T)) % 360}
        if timed:
            measures["round_trip_min"] = 0.9 + np.hypot(*way.T) / 170
        return self.rows(stations, kind="flight", **measures | columns)

    def xy(self, table):
        latitude, longitude = (np.full(len(table), degrees) for degrees in self.origin)
        there = table["longitude"].to_numpy(), table["latitude"].to_numpy()
        bearing, _, metres = GEOD.inv(longitude, latitude, *there)
        return metres[:, None] * np.column_stack([f(np.radians(bearing)) for f in (np.sin, np.cos)])

    def miss(self, table, point):
        """The distance from each row to a point."""
        return np.hypot(*(self.xy(table) - point).T)


@pytest.fixture
def field():
    return Field()


@pytest.fixture
def field_at():
    return Field
