"""All that speaks against a nest."""

from dataclasses import dataclass

from nestfinder.model.searches import Searches
from nestfinder.model.traps import Traps
from nestfinder.schema import Floats
from nestfinder.spatial.grid import Grid


@dataclass(frozen=True)
class Absences:
    searches: Searches
    traps: Traps  # all empty
    range_m: float

    def __bool__(self) -> bool:
        return bool(len(self.searches.xy) or len(self.traps.xy))

    def missed(self, grid: Grid) -> Floats:
        """The chance that a nest in each cell would have escaped every search and every trap."""
        return self.searches.missed(grid) * self.traps.missed(grid, self.range_m)
