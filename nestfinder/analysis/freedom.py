"""Freedom on any ground, season by season, from the records and the fitted model."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from nestfinder import seasons
from nestfinder.analysis.grounds import Ground
from nestfinder.model import sources
from nestfinder.model.evidence.timeline import Evidence
from nestfinder.model.freedom import UNRECORDED, Survey, Survivors
from nestfinder.model.intensity import Factor
from nestfinder.model.sources import Points
from nestfinder.model.surveillance import Surveillance
from nestfinder.planning import effort
from nestfinder.schema import Floats
from nestfinder.spatial import binning

#: Hornets within this many dispersal distances of some ground bear on its freedom.
NEAR_DISPERSALS = 4.0
#: With no hornet and no area, the ground judged is within this many foraging ranges of a trap.
SURVEYED_RANGES = 2.0

State = Survey | Survivors


@dataclass(frozen=True)
class Outlook:
    """What it would take to reach the target, if nothing more is found."""

    #: The further seasons at the present effort, or None if that is too little.
    seasons: int | None
    designs: list[effort.Design]


@dataclass
class Watch:
    """What was found, and what was done to find more. Seasons count from that of 1970."""

    evidence: Evidence
    #: The positions and times of the reports that were of other insects.
    rejected: tuple[Floats, Floats]
    #: The seasons with a confirmed hornet that has no usable position.
    unplaced: set[int]
    range_m: float
    dispersal_m: float
    land: Factor
    seed: int
    _near: dict[Ground, set[int]] = field(default_factory=dict)
    _efforts: dict[int, Surveillance] = field(default_factory=dict)
    _parents: dict[int, Points] = field(default_factory=dict)
    _survivors: dict[tuple[int, bytes], list[Survivors]] = field(default_factory=dict)

    def state(self, ground: Ground, season: int, first: int) -> State:
        """What may be on the ground, unnoticed, in a season. Its records begin in `first`.

        In a season with hornets on it or near it, this is the state from which the next starts.
        """
        last = max((one for one in self.with_hornets(ground) if one <= season), default=None)
        parents = self.parents(last) if last is not None else Points(np.zeros((0, 2)), np.zeros(0))
        near = ground.rows(parents.xy, NEAR_DISPERSALS * self.dispersal_m)
        if last is None or not len(near):
            xy = (self.surveyed if ground.shape is None else ground).points()
            survey = Survey.of(xy[dry] if (dry := self.land(xy) > 0).any() else xy)
            for one in range(first if last is None else last + 1, season + 1):
                survey = survey.after(self.effort(one))
            return survey
        if (last, near.tobytes()) not in self._survivors:
            weight = parents.weight[near]
            own = Points(parents.xy[near], weight * max(1, UNRECORDED / weight.sum()))
            start = Survivors.of(own, self.dispersal_m, self.land, self.seed)
            self._survivors[last, near.tobytes()] = [start]
        course = self._survivors[last, near.tobytes()]
        while len(course) <= season - last:
            course.append(course[-1].after(self.effort(last + len(course))))
        return course[season - last]

    def with_hornets(self, ground: Ground, *, placed: bool = False) -> set[int]:
        """The seasons in which a hornet or a nest was found on or near the ground.

        Unless only `placed` ones count, a find with no position may have been there too.
        """
        if ground not in self._near:
            reach_m, places = NEAR_DISPERSALS * self.dispersal_m, self._places
            self._near[ground] = {one for one in places if len(ground.rows(places[one], reach_m))}
        return self._near[ground] | (set() if placed else self.unplaced)

    def outlook(self, ground: Ground, first: int) -> Outlook:
        """The effort that is still needed. A season that has hardly begun is yet to be used."""
        season = self.evidence.season
        early = self.evidence.now % 12 <= seasons.SPRING_MONTHS + 1
        ahead = early and season not in self.with_hornets(ground)
        state = self.state(ground, season - ahead, first)
        surveyed = self.surveyed if isinstance(state, Survey) and ground.shape is None else ground
        usual = max(map(self.effort, (season, season - 1)), key=lambda it: it.traps.weight.sum())
        return Outlook(
            effort.seasons_needed(state, replace(usual, elapsed=1.0), ground.holds),
            effort.designs(state, usual, surveyed.holds, self.land),
        )

    def effort(self, season: int) -> Surveillance:
        """A season's empty traps, failed searches and signs of public watch."""
        if season not in self._efforts:
            self._efforts[season] = self._effort_since(12 * season)
        return self._efforts[season]

    def parents(self, season: int) -> Points:
        """The colonies that may have sent out queens, if this is the last season with hornets.

        They are the nests, by whether their queens flew, the hornets that no nest explains, less
        what later traps and searches rule out, and UNRECORDED more among the latest finds.
        """
        if season not in self._parents:
            then = self.evidence.where(lambda records: records.season <= season)
            finds = (then.nests, *then.hornets)
            since = max(12 * season, *(table.seen.max(initial=-np.inf) for table in finds))
            # Empty traps say nothing against queens that have yet to leave.
            none = np.zeros(0, np.intp)
            then = replace(
                then, traps=then.traps[then.traps.count > 0], searches=then.searches[none]
            )
            spring = replace(then, now=12 * (season + 1))
            nests, hornets = sources.older(spring, self.range_m, self.dispersal_m)
            hornets = _colonies(hornets, 2 * self.range_m)
            missed = self._effort_since(since).missed(hornets.xy).mean(axis=0)
            latest = max((one for one in self._places if one <= season), default=None)
            xy = np.zeros((0, 2)) if latest is None else self._places[latest]
            unrecorded = Points(xy, np.full(len(xy), UNRECORDED / max(len(xy), 1)))
            hornets = Points(hornets.xy, hornets.weight * missed)
            self._parents[season] = sources.joined(nests, hornets, unrecorded)
        return self._parents[season]

    @cached_property
    def surveyed(self) -> Ground:
        """The ground around the traps, and in the searches' circles."""
        traps, searches = self.evidence.traps, self.evidence.searches
        reach_m = np.append(np.full(len(traps), SURVEYED_RANGES * self.range_m), searches.radius_m)
        return Ground.around(np.vstack([traps.xy, searches.xy]), np.maximum(reach_m, 10))

    @cached_property
    def _places(self) -> dict[int, Floats]:
        """Where hornets or nests were found in each season that had any."""
        finds = (self.evidence.nests, *self.evidence.hornets)
        xy, season = np.vstack([it.xy for it in finds]), np.hstack([it.season for it in finds])
        return {
            int(one): binning.on_grid(xy[season == one], 2 * self.range_m).xy
            for one in np.unique(season)
        }

    def _effort_since(self, since: float) -> Surveillance:
        xy, seen = self.rejected
        then = (seen > since) & (seen <= min(12 * (since // 12 + 1), self.evidence.now))
        return Surveillance.of(self.evidence, xy[then], since, self.range_m, self.dispersal_m)


def _colonies(hornets: Points, reach_m: float) -> Points:
    """Hornets within reach of each other share the weight of one colony."""
    cells = binning.within_reach(hornets.xy, reach_m)
    weight = binning.sums(cells.of_point, hornets.weight) / cells.weights
    return Points(
        cells.xy, weight / KDTree(cells.xy).query_ball_point(cells.xy, reach_m, return_length=True)
    )
