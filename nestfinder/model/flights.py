"""Hornets that leave a bait station: which way they go, and how soon they are back."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from nestfinder.schema import Floats, Ints
from nestfinder.spatial import binning

#: Stations a few metres apart see the same hedge and the same skyline, so they share their error.
SAME_STATION_M = 45.0
#: Bearings from one station with this much empty sky between them lead to different nests.
APART_RAD = np.radians(55)
#: The share of bearings that say nothing.
WILD = 0.03
#: A station's median distance from the nest, in foraging ranges: 332 m in Flanders, over 395 m.
STATION_RANGES = 0.84


@dataclass(frozen=True)
class Law:
    """How bearings and round trips depend on where the nest is."""

    #: The scale of a bearing's error, which follows Student's t with 3 degrees of freedom.
    bearing_rad: float
    #: Hornets swerve as they leave, and positions are rough. That matters close to the nest.
    swerve_m: float
    #: A hornet's quickest trip takes `turnaround_min + distance / speed`, give or take.
    turnaround_min: float
    speed_m_per_min: float
    #: The scales of the error in the log of that time, under and over: t with 4 degrees.
    early: float
    late: float
    #: The deviation of the log of a station's distance from the nest.
    spread: float

    def bearing(self, off_rad: ArrayLike, scatter_rad: ArrayLike, distance_m: Floats) -> Floats:
        """The density of a bearing that is off by this much."""
        error = np.hypot(
            np.hypot(self.bearing_rad, scatter_rad), np.arctan2(self.swerve_m, distance_m)
        )
        return 0.3676 / error * (1 + (_wrap(off_rad) / error) ** 2 / 3) ** -2 + WILD / (2 * np.pi)

    def trip(self, trip_min: float | Floats, distance_m: Floats) -> Floats:
        """The density of the log of the quickest trip."""
        over = np.log(trip_min / (self.turnaround_min + distance_m / self.speed_m_per_min))
        scaled = over / np.where(over > 0, self.late, self.early)
        return 0.75 / (self.early + self.late) * (1 + scaled**2 / 4) ** -2.5

    def station(self, distance_m: Floats, range_m: float) -> Floats:
        """The density per m² of a nest at this distance from a station: log-normal, with no end."""
        distance_m = distance_m + self.swerve_m
        scaled = np.log(distance_m / (STATION_RANGES * range_m)) / self.spread
        return np.exp(-0.5 * scaled**2) / (self.spread * (2 * np.pi) ** 1.5 * distance_m**2)

    def band_m(self, trip_min: Floats) -> tuple[Floats, Floats]:
        """The distances between which eight in ten such trips end."""
        errors = (-1.53 * self.late, 1.53 * self.early)
        near, far = (trip_min * np.exp(error) - self.turnaround_min for error in errors)
        return near.clip(0) * self.speed_m_per_min, far.clip(0.2) * self.speed_m_per_min


#: Fitted to INBO's flights in Flanders, 2022, by benchmarks/bait_stations.py.
LAW = Law(0.181, 28.6, 0.828, 184.4, 0.154, 0.33, 0.82)


@dataclass(frozen=True)
class Track:
    """All that one station says about one nest. Either measure may be NaN."""

    xy: Floats
    bearing_rad: float
    scatter_rad: float
    trip_min: float
    station: int
    #: The chance that it leads to a nest at all. A lone dissenting flight is mostly a slip.
    trust: float
    day: float

    def likelihood(self, nest_xy: Floats, range_m: float) -> Floats:
        """How well a nest at each position fits, up to a constant."""
        east, north = (nest_xy - self.xy).T
        distance_m = np.hypot(east, north)
        fit = LAW.station(distance_m, range_m)
        if np.isfinite(self.bearing_rad):
            off_rad = np.arctan2(east, north) - self.bearing_rad
            fit *= LAW.bearing(off_rad, self.scatter_rad, distance_m)
        if np.isfinite(self.trip_min):
            fit *= LAW.trip(self.trip_min, distance_m)
        return fit


@dataclass(frozen=True)
class Flights:
    xy: Floats
    bearing_rad: Floats
    trip_min: Floats
    hornet: Ints  # -1 where unmarked
    day: Floats

    def tracks(self) -> list[Track]:
        """One track for each clear direction at each station."""
        stations = pd.Series(self.day).groupby(binning.groups(self.xy, SAME_STATION_M)).indices
        return [
            self._track(rows, station, len(here))
            for station, here in stations.items()
            for rows in self._directions(here)
        ]

    def _directions(self, rows: Ints) -> list[Ints]:
        """Split a station's flights where there is a gap in their bearings."""
        aimed = rows[np.isfinite(self.bearing_rad[rows])]
        aimed = aimed[np.argsort(self.bearing_rad[aimed] % (2 * np.pi), kind="stable")]
        angles = self.bearing_rad[aimed] % (2 * np.pi)
        gaps = np.diff(angles, prepend=angles[-1:] - 2 * np.pi) >= APART_RAD
        if gaps.sum() < 2:
            return [rows]
        way = np.cumsum(gaps) % gaps.sum()
        groups = [list(aimed[way == one]) for one in range(gaps.sum())]
        for row in np.setdiff1d(rows, aimed):
            # A trip with no bearing goes the way that its hornet usually does.
            own = way[(self.hornet[aimed] == self.hornet[row]) & (self.hornet[row] >= 0)]
            if len(own):
                groups[np.bincount(own).argmax()].append(row)
        return [np.array(group) for group in groups]

    def _track(self, rows: Ints, station: int, station_flights: int) -> Track:
        bearings = self.bearing_rad[rows][np.isfinite(self.bearing_rad[rows])]
        bearing = scatter = trip = np.nan
        if len(bearings):
            mean = np.exp(1j * bearings).mean()
            bearing = np.angle(mean) + np.median(_wrap(bearings - np.angle(mean)))
            # Repeats do not shrink the station's shared error, but their scatter adds to it.
            scatter = (1 - abs(mean)) / max(abs(mean), 0.1)
        if len(timed := rows[np.isfinite(self.trip_min[rows])]):
            # A hornet can linger but cannot hurry, so each one's quickest trip is what counts.
            hornet = self.hornet[timed]
            quickest = [self.trip_min[timed[hornet == one]].min() for one in np.unique(hornet)]
            trip = np.exp(np.median(np.log(quickest)))
        day = np.fmax.reduce(self.day[rows])
        trust = 1 - (1 - 0.9 * len(rows) / station_flights) ** len(rows)
        return Track(self.xy[rows].mean(axis=0), bearing, scatter, trip, station, trust, day)


def _wrap(angle_rad: ArrayLike) -> Floats:
    return np.add(angle_rad, np.pi) % (2 * np.pi) - np.pi
