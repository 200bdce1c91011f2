"""What can give a clue, other than a colony or a known nest: a nest with no other clue, or none.

Where nests are so dense that their foragers mingle, colonies cannot be told apart. There every
clue is left loose, and stands for its share of a nest.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nestfinder.model import habitat, kernel
from nestfinder.model.absences import Absences
from nestfinder.model.clues import Clues
from nestfinder.model.colonies import GONE
from nestfinder.model.sightings import Foraging
from nestfinder.model.surface import NOBODY, Part, patch
from nestfinder.schema import Bools, Floats
from nestfinder.spatial import binning

#: Strays and mistakes at a witness, over the smooth density of all witnesses. It is more than
#: their share of the sightings, about 8%, because they crowd into the same villages.
STRAYS = 0.2
#: Colonies are told apart among at most this many clues, the densest neighbourhoods first.
MOST_RESOLVED = 5000


@dataclass(frozen=True)
class Loners:
    """One value for each clue."""

    clues: Clues
    #: Whether colonies are looked for around it.
    resolved: Bools
    #: The nests per m² around it that can be told apart: the prior for a colony.
    prior: Floats
    #: The density of loose clues there, strays included.
    clues_per_m2: Floats
    #: The density of the nests behind those, before searches and traps lower it.
    nests_per_m2: Floats
    #: The chance that its own nest would have escaped the searches and the traps.
    escaped: Floats

    @classmethod
    def of(cls, clues: Clues, density: Floats, foraging: Foraging, absences: Absences) -> Self:
        """`density` is that of all clues per m², over the wider neighbourhood of each."""
        overlap = density / foraging.size * np.pi * clues.range_m**2
        mingled = overlap**2 / (1 + overlap**2)
        resolved = _densest(clues) & (mingled < 0.6)
        resolved[: len(clues.leads)] = True
        mingled[~resolved] = 1

        escaped = np.ones(len(clues.xy))
        for clue in np.flatnonzero(resolved).tolist() if absences else ():
            grid, share = clues.alone(clue)
            escaped[clue] = np.clip(1 - share @ (1 - absences.missed(grid).ravel()), 0.01, 1)

        alone = foraging.alone * (1 - mingled)
        loose = alone + mingled
        genuine = loose / (loose + STRAYS)
        genuine[: len(clues.leads)] = [lead.trust for lead in clues.leads]
        return cls(
            clues,
            resolved,
            prior=density / foraging.size * (1 - mingled),
            clues_per_m2=density * loose * (escaped + 1 / genuine.clip(max=1 - GONE) - 1),
            nests_per_m2=density * (alone + mingled * (1 - foraging.unseen) / foraging.size),
            escaped=escaped,
        )

    def parts(self, nests: Floats, first_owner: int) -> list[Part]:
        """The surface of the clues' own nests, given how many each stands for."""
        clues, resolved = self.clues, self.resolved
        owner = first_owner + np.cumsum(resolved) - 1
        parts: list[Part] = []
        for lead in np.flatnonzero(nests[: len(clues.leads)] > 1e-3).tolist():
            grid, share = clues.alone(lead)
            parts.append((patch(grid, nests[lead] * share), owner[lead]))
        rows, each = np.flatnonzero(resolved)[len(clues.leads) :], len(kernel.WEIGHTS)
        mass = np.outer(nests[rows], kernel.WEIGHTS).ravel()
        witnesses = clues.xy[rows].repeat(each, axis=0), clues.sigmas(rows).ravel(), mass
        mingled = habitat.spread(clues.xy[~resolved], nests[~resolved], clues.range_m)
        return [*parts, (witnesses, owner[rows].repeat(each)), (mingled, NOBODY)]


def _densest(clues: Clues) -> Bools:
    """All the clues or, if they are too many, those of the densest neighbourhoods."""
    if len(clues.xy) <= MOST_RESOLVED:
        return np.ones(len(clues.xy), dtype=bool)
    square = binning.squares(clues.xy, 2 * kernel.REACH * clues.range_m)
    count = np.bincount(square)
    order = np.argsort(-count, kind="stable")
    return np.isin(square, order[np.cumsum(count[order]) <= MOST_RESOLVED])
