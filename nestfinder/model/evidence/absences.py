"""All that speaks against a nest: failed searches and empty traps together."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nestfinder.model.evidence.searches import Searches
from nestfinder.model.evidence.traps import Traps
from nestfinder.schema import Floats
from nestfinder.spatial.grid import Grid

#: This many cells are worked out at a time, which bounds the memory.
BATCH_CELLS = 100_000


@dataclass(frozen=True)
class Absences:
    searches: Searches
    empty_traps: Traps
    range_m: float

    def __bool__(self) -> bool:
        return bool(len(self.searches) or len(self.empty_traps))

    def missed(self, grids: Grid) -> Floats:
        """The chance that a nest in each cell of a stack of grids escapes every search and trap."""
        missed: Any = np.ones((len(grids.centre), grids.cells, grids.cells), np.float32)
        step = max(BATCH_CELLS // grids.cells**2, 1)
        for rows in (slice(start, start + step) for start in range(0, len(missed), step)):
            if len(self.searches):
                missed[rows] *= self.searches.missed(grids[rows])
            if len(self.empty_traps):
                missed[rows] *= self.empty_traps.missed(grids[rows], self.range_m)
        return missed

    def missed_at(self, xy: Floats) -> Floats:
        """The same for a nest at each of these points."""
        return self.missed(Grid(xy, np.ones(len(xy)), 1)).ravel()
