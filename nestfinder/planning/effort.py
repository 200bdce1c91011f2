"""The trapping that would bring freedom to its target, if it found nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from nestfinder.model.freedom import Survey, Survivors
from nestfinder.model.intensity import Factor
from nestfinder.model.surveillance import Surveillance
from nestfinder.options import MAX_TRAPS
from nestfinder.schema import Floats
from nestfinder.spatial import binning
from nestfinder.spatial.grid import Grid

TARGET = 0.95
MOST_SEASONS = 5
#: A trap of a proposed grid stands for this many days among foragers.
TRAP_DAYS = 120
#: The grids tried: spacings in foraging ranges, and reaches in dispersal distances.
SPACINGS, REACHES = (2.5, 1.25, 0.65), (1.5, 2.5, 4, 7)


@dataclass(frozen=True)
class Design:
    """A square grid of traps, and the seasons for which it must stay empty."""

    seasons: int
    traps: int
    spacing_m: float
    #: How far it reaches from the last finds. None where it fills the ground that is surveyed.
    reach_m: float | None


def seasons_needed(
    state: Survey | Survivors, effort: Surveillance, within: Factor, most: int = MOST_SEASONS
) -> int | None:
    """The seasons of this effort after which the ground reaches TARGET, if `most` are enough."""
    for count in range(1, most + 1):
        state = state.after(effort)
        if state.freedom(within) >= TARGET:
            return count
    return None


def designs(
    state: Survey | Survivors, usual: Surveillance, within: Factor, land: Factor
) -> list[Design]:
    """The smallest grid that reaches TARGET, then each larger one that does so in fewer seasons."""
    grids = [(xy[within(xy) * land(xy) > 0], *shape) for xy, *shape in _grids(state, usual)]
    found: list[Design] = []
    for xy, spacing_m, reach_m in sorted(grids, key=lambda grid: len(grid[0])):
        most = found[-1].seasons - 1 if found else MOST_SEASONS
        if 0 < len(xy) <= MAX_TRAPS and (
            seasons := seasons_needed(state, usual.with_only(xy, TRAP_DAYS), within, most)
        ):
            found.append(Design(seasons, len(xy), spacing_m, reach_m))
    return found


def _grids(state: Survey | Survivors, usual: Surveillance) -> Iterator[tuple[Any, ...]]:
    """The nodes, the spacing and the reach of each grid that is tried."""
    reaches_m: list[float | None] = [None]
    if isinstance(state, Survey):
        xy = state.xy
    else:
        # The faintest old records, with 2% of the weight between them, get no traps.
        weight = state.parents.weight
        order = np.argsort(weight, kind="stable")
        xy = state.parents.xy[order[weight[order].cumsum() > 0.02 * weight.sum()]]
        reaches_m = [float(f"{far * usual.dispersal_m:.2g}") for far in REACHES]
    for ranges, reach_m in product(SPACINGS, reaches_m):
        spacing_m = float(f"{ranges * usual.range_m:.1g}")
        if len(nodes := _lattice(xy, spacing_m, reach_m or spacing_m)):
            yield nodes, spacing_m, reach_m


def _lattice(xy: Floats, spacing_m: float, reach_m: float) -> Floats:
    """The nodes of a square grid that are within reach of any point. None if far too many."""
    middles = binning.on_grid(xy, max(reach_m / 4, spacing_m / 2)).xy
    cells = 2 * int(reach_m / spacing_m) + 1
    disc = Grid(np.zeros(2), cells / 2, cells).xy
    disc = disc[np.hypot(*disc.T) <= reach_m / spacing_m]
    if max(len(middles) * len(disc) / 200, len(disc)) > 2 * MAX_TRAPS:
        return np.zeros((0, 2))
    nodes = (np.rint(middles / spacing_m)[:, None] + disc).reshape(-1, 2)
    return binning.places(nodes).xy * spacing_m
