"""Tracks, catches and sightings in one list. Each comes from one nest, or is a stray."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nestfinder.model import kernel
from nestfinder.model.evidence.records import Fieldwork
from nestfinder.model.evidence.sightings import Foragers
from nestfinder.schema import Floats, Ints
from nestfinder.spatial.grid import Grid

#: All the grids of a fit have about this many cells between them, within 12 and 40 to a side.
WORK = 600_000


@dataclass(frozen=True)
class Encounters:
    """Field work comes first, then the sightings. Each likelihood is a density over the nest."""

    kinds: list[Fieldwork | Foragers]
    #: Where each kind starts, and where the last ends.
    starts: Ints
    xy: Floats
    seen: Floats
    doubt: Floats
    station: Ints
    #: What each likelihood is divided by to make it a density.
    total: Floats
    #: Where each one's nest could be, by that encounter alone, and the scale of that spread.
    grids: Grid
    scale_m: Floats

    @classmethod
    def of(cls, fieldwork: list[Fieldwork], foragers: Foragers, range_m: float) -> Self:
        """Join these encounters, of hornets whose mean distance from the nest is `range_m`."""
        kinds: list[Fieldwork | Foragers] = [*fieldwork, foragers]
        starts = np.cumsum([0, *(len(kind.xy) for kind in kinds)])
        cells = int(np.clip(np.sqrt(WORK / (starts[-1] + 400)), 12, 40))
        ones = np.ones(len(foragers.xy))
        ground = [_ground(kind, range_m, cells) for kind in fieldwork]
        ground.append((ones, foragers.xy, 5 * foragers.scale_m, foragers.scale_m))
        total, centre, half_m, scale_m = map(np.concatenate, zip(*ground, strict=True))
        return cls(
            kinds,
            starts,
            xy=np.concatenate([kind.xy for kind in kinds]),
            seen=np.concatenate([kind.seen for kind in kinds]),
            doubt=np.concatenate([*(kind.doubt for kind in fieldwork), ones]),
            station=np.hstack([np.zeros(0, np.intp), *(kind.station for kind in fieldwork)]),
            total=total,
            grids=Grid(centre, half_m, cells),
            scale_m=scale_m,
        )

    def __len__(self) -> int:
        return len(self.xy)

    @property
    def fieldwork(self) -> int:
        """How many of them are field work."""
        return int(self.starts[-2])

    def likelihood(self, rows: Ints, grids: Grid) -> Floats:
        """The density per m² of the nest of each of these rows, on its own one of the grids."""
        east_m, north_m = grids.seen_from(self.xy[rows])
        if not self.fieldwork:
            return self.kinds[-1].likelihood(rows, east_m, north_m)
        values = np.empty((len(rows), grids.cells, grids.cells), east_m.dtype)
        for kind, start, stop in zip(self.kinds, self.starts, self.starts[1:], strict=False):
            if len(some := np.flatnonzero((rows >= start) & (rows < stop))):
                values[some] = kind.likelihood(rows[some] - start, east_m[some], north_m[some])
        values /= self.total[rows, None, None].astype(np.float32)
        return values


def _ground(kind: Fieldwork, range_m: float, cells: int) -> tuple[Floats, Floats, Floats, Floats]:
    """Each likelihood's integral, the centre and half side of its ground, and its scale."""
    rows, reach_m = np.arange(len(kind.xy)), 2 * kernel.REACH * range_m
    grids = Grid(kind.xy, np.full(len(rows), reach_m), cells)
    for _ in range(2):
        values = kind.likelihood(rows, *grids.seen_from(kind.xy))
        total = values.sum(axis=(1, 2)) * grids.cell_m**2
        variance = grids.moments(values)[1].max(axis=1)
        grids = grids.around(values, reach_m)
    return total, grids.centre, grids.half_m, np.sqrt(variance / 2 + grids.cell_m**2)
