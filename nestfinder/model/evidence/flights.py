"""Hornets that leave a bait station: which way they go, and how soon they are back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from nestfinder.model.evidence.records import Records, latest
from nestfinder.model.parameters import (
    APART_RAD,
    FLIGHT_LAW,
    SAME_STATION_M,
    STATION_RANGES,
    WILD_BEARINGS,
)
from nestfinder.schema import Floats, Ints
from nestfinder.spatial import binning

TURN = 2 * np.pi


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

    def bearing(self, off_rad: Floats, scatter_rad: Floats, distance_m: Floats) -> Floats:
        """The density of a bearing that is off by this much."""
        variance = self.bearing_rad**2 + scatter_rad**2 + np.arctan2(self.swerve_m, distance_m) ** 2
        tail = (1 + _wrap(off_rad) ** 2 / (3 * variance)) ** 2
        return 0.3676 / (np.sqrt(variance) * tail) + WILD_BEARINGS / TURN

    def trip(self, trip_min: Floats, distance_m: Floats) -> Floats:
        """The density of the log of the quickest trip."""
        over = np.log(trip_min / (self.turnaround_min + distance_m / self.speed_m_per_min))
        tail = 1 + np.maximum(over / self.late, -over / self.early) ** 2 / 4
        return 0.75 / (self.early + self.late) / (tail**2 * np.sqrt(tail))

    def station(self, distance_m: Floats, range_m: float) -> Floats:
        """The density per m² of a nest at this distance from a station: log-normal, with no end."""
        distance_m = distance_m + self.swerve_m
        scaled = np.log(distance_m / (STATION_RANGES * range_m)) / self.spread
        return np.exp(-0.5 * scaled**2) / (self.spread * TURN**1.5 * distance_m**2)

    def band_m(self, trip_min: Floats) -> tuple[Floats, Floats]:
        """The distances between which eight in ten such trips end."""
        errors = (-1.53 * self.late, 1.53 * self.early)
        near, far = (trip_min * np.exp(error) - self.turnaround_min for error in errors)
        return near.clip(0) * self.speed_m_per_min, far.clip(0.2) * self.speed_m_per_min


LAW = Law(**FLIGHT_LAW)


@dataclass(frozen=True)
class Tracks:
    """All that each station says about one nest. A bearing or a trip may be NaN."""

    xy: Floats
    seen: Floats
    doubt: Floats
    station: Ints
    bearing_rad: Floats
    scatter_rad: Floats
    trip_min: Floats
    range_m: float

    def likelihood(self, rows: Ints, east_m: Floats, north_m: Floats) -> Floats:
        """The product of the densities of the station's distance, the bearing and the trip."""
        bearing, scatter, trip = (
            measure[rows, None, None].astype(east_m.dtype)
            for measure in (self.bearing_rad, self.scatter_rad, self.trip_min)
        )
        distance_m = np.sqrt(east_m**2 + north_m**2)
        aimed = LAW.bearing(np.arctan2(east_m, north_m) - bearing, scatter, distance_m)
        timed = LAW.trip(trip, distance_m)
        aimed[np.isnan(self.bearing_rad[rows])] = timed[np.isnan(self.trip_min[rows])] = 1
        return LAW.station(distance_m, self.range_m) * aimed * timed


@dataclass(frozen=True)
class Flights(Records):
    #: Clockwise from the y axis.
    bearing_rad: Floats
    trip_min: Floats
    #: A number for each marked hornet, and -1 for the rest.
    hornet: Ints

    def tracks(self, range_m: float) -> Tracks:
        """One track for each clear direction at each station."""
        station = binning.groups(self.xy, SAME_STATION_M)
        at_station, track = np.bincount(station), self._directions(station)
        flights, station = self[track >= 0], station[track >= 0]
        track = pd.factorize(track[track >= 0])[0]
        xy, count = binning.pool(flights.xy, None, track)
        station = station[np.unique(track, return_index=True)[1]]

        table = pd.DataFrame({"way": np.exp(1j * flights.bearing_rad), "trip": flights.trip_min})
        mean = table["way"].groupby(track).mean().to_numpy()
        off = pd.Series(_wrap(flights.bearing_rad - np.angle(mean)[track]))
        # A hornet can linger but cannot hurry, so each one's quickest trip is what counts.
        quickest = np.log(table["trip"].groupby([track, flights.hornet]).min())
        return Tracks(
            xy,
            latest(track, flights.seen),
            # A lone flight against many is mostly a slip, and many that agree are not.
            doubt=(at_station[station] - count + 1) / count**2,
            station=station,
            bearing_rad=np.angle(mean) + off.groupby(track).median().to_numpy(),
            # Repeats do not shrink the station's shared error, but their scatter adds to it.
            scatter_rad=(1 - abs(mean)) / np.maximum(abs(mean), 0.1),
            trip_min=np.exp(quickest.groupby(level=0).median().to_numpy()),
            range_m=range_m,
        )

    def _directions(self, station: Ints) -> Ints:
        """Label the flights by station, split where its bearings have gaps. -1 fits no label."""
        label = station * len(self)
        for rows in pd.Series(station).groupby(station).indices.values():
            if len(rows) > 1:
                way = _ways(self.bearing_rad[rows] % TURN, self.hornet[rows])
                label[rows] = np.where(way < 0, -1, label[rows] + way)
        return label


def _ways(bearing_rad: Floats, hornet: Ints) -> Ints:
    """Number one station's directions, and give each flight's."""
    aimed = np.argsort(bearing_rad, kind="stable")[: np.isfinite(bearing_rad).sum()]
    gaps = np.diff(bearing_rad[aimed], prepend=bearing_rad[aimed[-1:]] - TURN) >= APART_RAD
    if gaps.sum() < 2:
        return np.zeros(len(hornet), np.intp)
    way = np.full(len(hornet), -1)
    way[aimed] = np.cumsum(gaps) % gaps.sum()
    for row in np.flatnonzero((way < 0) & np.isin(hornet, hornet[aimed]) & (hornet >= 0)):
        # A trip with no bearing goes the way that its hornet usually does.
        way[row] = np.bincount(way[aimed][hornet[aimed] == hornet[row]]).argmax()
    return way


def _wrap(angle_rad: Any) -> Floats:
    return angle_rad - TURN * np.rint(angle_rad / TURN)
