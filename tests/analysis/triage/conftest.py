import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def reports():
    """Make a table from groups of (id or count, status, km east, km north, other columns)."""

    def make(*groups, latitude=50.0, longitude=4.0):
        rows = []
        for name, status, east_km, north_km, *more in groups:
            for number in range(name if isinstance(name, int) else 1):
                # A few metres apart, as in one garden.
                east = (east_km + number % 7 / 200) / (111.2 * np.cos(np.radians(latitude)))
                row = {
                    "id": name if isinstance(name, str) else f"r{len(rows)}",
                    "status": status,
                    "latitude": round(latitude + north_km / 111.2, 6),
                    "longitude": round((longitude + east + 180) % 360 - 180, 6),
                    "date": "2024-09-10",
                    "species": "Vespa velutina",
                }
                rows.append(row | (more[0] if more else {}))
        return pd.DataFrame(rows)

    return make


@pytest.fixture
def outbreak():
    """A colony at the origin, and mistaken reports from the country around."""
    places = np.random.default_rng(0).uniform(-30, 30, (60, 2))
    colony = [(3, "confirmed", 0, 0), (2, "confirmed", 0.4, 0.2), (1, "confirmed", -0.2, 0.3)]
    return [*colony, *((1, "rejected", *place) for place in places)]


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    """Keep embeddings out of the user's own cache."""
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache" / name)
