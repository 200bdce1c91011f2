"""Earlier days of the user's own records, replayed."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from nestfinder.model import background
from nestfinder.model.evidence.timeline import Evidence
from nestfinder.model.parameters import PRIOR_NESTS
from nestfinder.model.snapshot import Distances, Snapshot
from nestfinder.schema import Floats

#: The weights are learnt from this many of the latest months' first days.
REPLAYS = 3
#: Of a larger file, the part with this many nests, and at most so many sightings, is replayed.
MOST_NESTS, MOST_SIGHTINGS = 5000, 2000


@dataclass(frozen=True)
class Replay:
    """An earlier day, and how each part of its intensity fits the nests that were found later."""

    snapshot: Snapshot
    #: The later nests, and when they became known.
    xy: Floats
    known: Floats
    #: At each of them: the density of the votes, by type and width, and of the colonies.
    kernels: Floats
    colonies: Floats


@dataclass
class History:
    """The replays of some evidence. Each is worked out once, from what was known on its day."""

    everything: Evidence
    distances: Distances
    seed: int
    _replays: dict[int, Replay] = field(default_factory=dict)

    @cached_property
    def evidence(self) -> Evidence:
        """All the evidence or, of a large file, that around its most central nest."""
        whole = self.everything
        tables = ((whole.nests, MOST_NESTS), (whole.sightings, MOST_SIGHTINGS))
        if not len(whole.nests) or all(len(table) <= most for table, most in tables):
            return whole
        middle = whole.nests.xy[
            _apart_m(whole.nests.xy, np.median(whole.nests.xy, axis=0)).argmin()
        ]
        half_m = min(
            np.partition(_apart_m(table.xy, middle), most)[most]
            for table, most in tables
            if len(table) > most
        )
        return whole.where(lambda records: _apart_m(records.xy, middle) <= half_m)

    def months(self, now: float) -> dict[int, int]:
        """Each month that began with a record known, and its season's later nests up to `now`."""
        nests = self.evidence.nests[self.evidence.nests.known <= now]
        tables = (nests, *self.evidence.hornets)
        first = min(table.known.min(initial=now) for table in tables)
        counts = {
            month: int(((nests.known >= month) & (nests.season == (month - 1) // 12)).sum())
            for month in range(int(max(first, now - 60)) + 1, int(now) + 1)
            if month % 12
        }
        return {month: count for month, count in counts.items() if count}

    def replays(self, now: float) -> list[Replay]:
        """The days from which a plan made at `now` learns."""
        counts = self.months(now)
        # A day with few nests after it is passed over, if there are others.
        enough = min(PRIOR_NESTS, max(counts.values(), default=0) / 2)
        return [self.replay(m) for m in [m for m in counts if counts[m] >= enough][-REPLAYS:]]

    def replay(self, month: int) -> Replay:
        """The eve of this month, and the nests of its season that became known afterwards."""
        if month not in self._replays:
            then, nests = self.evidence.before(month), self.evidence.nests
            later = nests[(nests.known >= month) & (nests.season == then.season)]
            snapshot = Snapshot.of(then, self.distances, self.seed)
            fits = background.densities(snapshot, later.xy)
            self._replays[month] = Replay(snapshot, later.xy, later.known, *fits)
        return self._replays[month]


def _apart_m(xy: Floats, point: Floats) -> Floats:
    return np.maximum(np.abs(xy[:, 0] - point[0]), np.abs(xy[:, 1] - point[1]))
