"""Sightings: a forager is seen at a distance from its nest that follows the kernel."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nestfinder.model import kernel
from nestfinder.model.evidence.records import Records, latest
from nestfinder.model.parameters import SAME_PLACE_M
from nestfinder.schema import Floats, Ints
from nestfinder.spatial import binning


@dataclass(frozen=True)
class Sightings(Records):
    #: 0 where it is not known.
    uncertainty_m: Floats

    def pooled(self) -> Self:
        """One sighting for each place, with its best position and its latest time."""
        label = binning.groups(self.xy, SAME_PLACE_M)
        precision = 1 / (self.uncertainty_m**2 + SAME_PLACE_M**2)
        xy, total = binning.pool(self.xy, precision, label)
        variance = np.bincount(label) / total - SAME_PLACE_M**2
        seen = latest(label, self.seen)
        return type(self)(xy, seen, seen, np.sqrt(variance.clip(0)))


@dataclass(frozen=True)
class Foragers:
    """Sightings as encounters of hornets with a known range."""

    xy: Floats
    seen: Floats
    scale_m: Floats

    @classmethod
    def of(cls, sightings: Sightings, range_m: float) -> Self:
        """These sightings, of hornets whose mean distance from the nest is `range_m`."""
        return cls(sightings.xy, sightings.seen, kernel.scale_m(range_m, sightings.uncertainty_m))

    def likelihood(self, rows: Ints, east_m: Floats, north_m: Floats) -> Floats:
        """The density per m² of a nest so far east and north of these sightings."""
        return kernel.density(east_m**2 + north_m**2, self.scale_m[rows, None, None])
