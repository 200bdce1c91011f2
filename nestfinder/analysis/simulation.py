"""Simulated outbreaks, whose nests are known. Nothing here shares the model's assumptions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.spatial import KDTree

from nestfinder.errors import OptionError
from nestfinder.options import SimulateOptions
from nestfinder.schema import Floats
from nestfinder.spatial.projection import GEOD
from nestfinder.species import HORNETS, preset

SEASON = 2025


@dataclass(frozen=True)
class Habits:
    """How the hornets fly and how people report them."""

    #: Draws foraging distances with a mean of 1. This gamma has the spread of Lioy et al. 2021.
    distances: Callable[[Generator, int], Floats] = lambda rng, n: rng.gamma(3.6, 1 / 3.6, n)
    village_m: float = 700.0
    km2_for_each_village: float = 16.0
    #: How often a hornet is reported in open country, against the middle of a village.
    countryside: float = 0.15
    #: The share of sightings that are further reports from a few keen gardens.
    repeats: float = 0.3
    strays: float = 0.08


@dataclass(frozen=True, repr=False)
class Outbreak:
    """Simulated public reports, and their nests, dated as if found at the season's end."""

    reports: pd.DataFrame
    nests: pd.DataFrame

    def flights(self, stations: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
        """Flights from bait stations (latitude, longitude) to the nearest nest, if hornets come."""
        rng, rows = np.random.default_rng(seed), []
        range_m = _range_m(self.nests["species"].iloc[0])
        for latitude, longitude in stations[["latitude", "longitude"]].to_numpy():
            here = np.full(len(self.nests), longitude), np.full(len(self.nests), latitude)
            bearing, _, apart_m = GEOD.inv(*here, self.nests["longitude"], self.nests["latitude"])
            nest = np.argmin(apart_m)
            if apart_m[nest] > 2.5 * range_m * rng.gamma(4, 1 / 4):
                continue
            bearings = bearing[nest] + rng.laplace(0, 14) + rng.normal(0, 6, 4)
            trips = 0.5 + apart_m[nest] / (140 * rng.lognormal(0, 0.2)) + rng.exponential(1, 4)
            rows += [
                (latitude, longitude, *flight)
                for flight in zip(bearings.round() % 360, trips.round(2), strict=True)
            ]
        flights = pd.DataFrame(
            rows, columns=["latitude", "longitude", "bearing_deg", "round_trip_min"]
        )
        return flights.assign(kind="flight", date=self.reports["date"].max())


def outbreak(options: SimulateOptions, habits: Habits) -> Outbreak:
    """Simulate with these habits."""
    rng, half_m, range_m = (
        np.random.default_rng(options.seed),
        options.side_m / 2,
        _range_m(options.species),
    )
    inner_m = max(half_m - 2 * range_m, half_m / 2)
    nests = rng.uniform(-inner_m, inner_m, (options.nests, 2))
    vigour = rng.lognormal(0, 0.4, options.nests)
    count = max(round(options.side_m**2 / 1e6 / habits.km2_for_each_village), 1)
    villages = KDTree(rng.uniform(-half_m, half_m, (count, 2)))

    def reported(draw: Callable[[int], Floats], wanted: int) -> Floats:
        """Draw insects until people have noticed enough of them."""
        kept = np.zeros((0, 2))
        while len(kept) < wanted:
            xy = draw(4 * wanted)
            watched = np.exp(-0.5 * (villages.query(xy)[0] / habits.village_m) ** 2)
            noticed = rng.random(len(xy)) < np.maximum(watched, habits.countryside)
            kept = np.vstack([kept, xy[noticed & (np.abs(xy).max(axis=1) < half_m)]])
        return kept[:wanted]

    def foragers(n: int) -> Floats:
        flown = range_m * habits.distances(rng, n) * np.exp(2j * np.pi * rng.random(n))
        return rng.choice(nests, n, p=vigour / vigour.sum()) + np.column_stack(
            [flown.real, flown.imag]
        )

    def anywhere(n: int) -> Floats:
        return rng.uniform(-half_m, half_m, (n, 2))

    repeats = int(habits.repeats * options.sightings)
    strays = int(habits.strays * options.sightings)
    seen = np.vstack(
        [reported(foragers, options.sightings - repeats - strays), reported(anywhere, strays)]
    )
    keen = rng.choice(seen, max(repeats // 5, 1))
    again = rng.choice(keen, repeats) + rng.normal(0, 10, (repeats, 2))
    unchecked = options.mistaken // 50
    xy = np.vstack(
        [
            seen,
            again,
            reported(foragers, unchecked),
            reported(anywhere, options.mistaken - unchecked),
        ]
    )
    verdicts = rng.choice(["rejected", "unverified"], options.mistaken - unchecked)
    status = np.concatenate(
        [["confirmed"] * options.sightings, ["unverified"] * unchecked, verdicts]
    )

    july = pd.Timestamp(SEASON, 7, 1) + pd.DateOffset(months=6 * (options.centre[0] < 0))
    day = july + pd.to_timedelta(rng.triangular(0, 75, 92, len(xy)).astype(int), "D")
    name = getattr(preset(options.species), "name", None)
    reports = _positions(xy, options).assign(date=day, status=status, species=name)
    reports = reports.sample(frac=1, random_state=rng).sort_values(
        "date", kind="stable", ignore_index=True
    )
    reports.insert(0, "id", [f"simulated-{n + 1}" for n in range(len(reports))])
    found = july + pd.Timedelta(days=135)
    return Outbreak(
        reports, _positions(nests, options).assign(date=found, kind="nest", species=name)
    )


def _range_m(species: str) -> float:
    hornet = preset(species)
    if not (hornet and hornet.range_m):
        known = " or ".join(one.name for one in HORNETS if one.range_m)
        raise OptionError(f"No foraging range is known for {species!r}. Simulate {known}.")
    return hornet.range_m


def _positions(xy: Floats, options: SimulateOptions) -> pd.DataFrame:
    latitude, longitude = (np.full(len(xy), degrees) for degrees in options.centre)
    longitude, latitude, _ = GEOD.fwd(
        longitude, latitude, np.degrees(np.arctan2(*xy.T)), np.hypot(*xy.T)
    )
    return pd.DataFrame({"latitude": latitude, "longitude": longitude}).round(6)
