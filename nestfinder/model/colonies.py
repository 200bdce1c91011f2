"""Whether each colony exists, where its nest is, and which clues are its own.

A colony is a nest with two clues or more. Each in turn is worked out on its own grid, given
how well the others already explain the clues: belief propagation over who owns which clue.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from nestfinder.model import kernel
from nestfinder.model.absences import Absences
from nestfinder.model.clues import Clues
from nestfinder.model.sightings import Foraging
from nestfinder.schema import Floats, Ints
from nestfinder.spatial.grid import Grid

#: A colony's witnesses live in the same villages, so their offsets from the nest are correlated.
SHARED_BY_WITNESSES = 0.06
#: Its stations share their observers, their weather and their hornets.
SHARED_BY_LEADS = 0.25
#: The chance that a colony's nest is gone, or is not where its hornets suggest. So no site is
#: ever certain, and one that has been searched in vain falls behind those that have not.
GONE = 0.04
SWEEPS = 3
#: A colony less likely than this is dropped.
UNLIKELY = 0.02


@dataclass
class Colony:
    grid: Grid
    witnesses: float
    clues: Ints
    #: The density of witnesses that this colony gives at each of its clues.
    explains: Floats
    chance: float = 0.0
    #: The nest's position, before failed searches and empty traps are multiplied in.
    position: Floats = field(default_factory=lambda: np.zeros(0))


class Inference:
    """The colonies behind some clues, and what is left unexplained."""

    def __init__(
        self,
        clues: Clues,
        rows: Ints,
        otherwise: Floats,
        nests_per_m2: Floats,
        foraging: Foraging,
        absences: Absences,
    ) -> None:
        self.clues, self.rows, self.foraging, self.absences = clues, rows, foraging, absences
        self.otherwise, self.nests_per_m2 = otherwise, nests_per_m2
        self.tree = KDTree(clues.xy[rows])
        #: The density of witnesses that all the colonies give at each clue.
        self.explained = np.zeros(len(clues.xy))
        self.colonies: list[Colony] = []

    def run(self, groups: Iterable[tuple[Floats, float]]) -> list[Colony]:
        """Start from the witnesses' groups, add a colony for each loose lead, and settle them."""
        for centre, witnesses in groups:
            grid = Grid(centre, 2.5 * self.foraging.range_m, 24)
            clues = self._near(grid)
            at = self.clues.likelihood_at(clues, centre)
            self.colonies.append(Colony(grid, max(witnesses, 2), clues, witnesses * at))
            self.explained[clues] += witnesses * at
        self._sweep()
        for lead in range(len(self.clues.leads)):
            if self.explained[lead] < self.otherwise[lead]:
                colony = Colony(self.clues.alone(lead)[0], 2, self.rows[:0], np.zeros(0))
                self._update(colony)
                self.colonies.append(colony)
        for _ in range(SWEEPS):
            self._sweep()
        return self.colonies

    def _near(self, grid: Grid) -> Ints:
        """The clues that can belong to a nest on this grid."""
        near = self.rows[self.tree.query_ball_point(grid.centre, self._reach_m, return_sorted=True)]
        apart_m = np.hypot(*(self.clues.xy[near] - grid.centre).T)
        return near[(near < len(self.clues.leads)) | (apart_m < 0.75 * self._reach_m)]

    @property
    def _reach_m(self) -> float:
        return kernel.REACH * self.foraging.range_m

    def _sweep(self) -> None:
        kept = []
        for colony in self.colonies:
            if len(colony.position):
                grid = colony.grid.around(colony.position, self._reach_m)
                aimed = len(self.clues.leads) > colony.clues[0]
                colony.grid = Grid(grid.centre, grid.half_m, 48 if aimed else 24)
            self._update(colony)
            if colony.chance > UNLIKELY:
                kept.append(colony)
            else:
                self.explained[colony.clues] -= colony.explains
        self.colonies = kept
        self.explained = self.explained.clip(0)

    def _one_lead_a_station(self, clues: Ints, odds: Floats) -> None:
        """Two directions from one station are two nests, so each cell keeps only the better."""
        station = np.array(
            [self.clues.leads[c].station for c in clues[clues < len(self.clues.leads)]]
        )
        for one in set(station):
            if len(rows := np.flatnonzero(station == one)) > 1:
                odds[rows] *= odds[rows].argmax(axis=0) == np.arange(len(rows))[:, None]

    def _update(self, colony: Colony) -> None:
        self.explained[colony.clues] -= colony.explains
        grid = colony.grid
        clues = colony.clues = self._near(grid)
        colony.explains, colony.chance, colony.position = np.zeros(len(clues)), 0.0, np.zeros(0)
        if len(clues) < 2:
            return
        others = self.otherwise[clues] + self.explained[clues].clip(0)
        witnesses = np.array(colony.witnesses)
        odds = self.clues.likelihood_on(grid, clues)
        odds *= (self.foraging.size_given(witnesses) / others)[:, None]
        self._one_lead_a_station(clues, odds)
        gains = np.log1p(odds)
        gain = gains.sum(axis=0)
        # Of all the sets of clues that the nest could own, those with under two are not its.
        several = (-np.expm1(np.log1p(odds.sum(axis=0)) - gain)).clip(1e-300)
        missed = GONE + (1 - GONE) * self.absences.missed(grid).ravel()
        weight = np.exp(gain - gain.max()) * missed
        evidence = weight @ several
        prior = self.nests_per_m2[clues].mean() * grid.cell_m**2
        log_odds = (
            np.log(evidence * prior + 1e-300) + gain.max() + self.foraging.log_prior(witnesses)
        )
        owned = ((odds / (1 + odds) * -np.expm1(gains - gain)) @ weight / evidence).clip(0, 1)

        colony.chance = float(expit(log_odds))
        colony.witnesses = max(float(owned.sum()), 2)
        share = np.minimum(colony.chance * owned, 1 - 1e-6)
        colony.explains = others * share / (1 - share)
        self.explained[clues] += colony.explains

        aimed = clues < len(self.clues.leads)
        for rows, shared in ((aimed, SHARED_BY_LEADS), (~aimed, SHARED_BY_WITNESSES)):
            independent = 1 / (1 + shared * max(owned[rows].sum() - 1, 0))
            gain -= (1 - independent) * gains[rows].sum(axis=0)
        position = np.exp(gain - gain.max()) * several
        colony.position = (1 - GONE) * position / (position @ missed)
