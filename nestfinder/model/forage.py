"""The forager model: every kind of evidence in, one surface out.

The surface has three parts: colonies, which have several clues; nests with one clue; and nests
that nobody has reported. A new outbreak is nearly all the first, and an established one mostly
the last. The spacing of the witnesses says which it is.
"""

from dataclasses import dataclass

import numpy as np

from nestfinder.model import habitat
from nestfinder.model.absences import Absences
from nestfinder.model.clues import Clues
from nestfinder.model.colonies import Inference
from nestfinder.model.flights import Flights
from nestfinder.model.grouping import group
from nestfinder.model.loners import Loners
from nestfinder.model.nests import Nests
from nestfinder.model.searches import Searches
from nestfinder.model.sightings import Foraging, Sightings, learn_foraging
from nestfinder.model.surface import NOBODY, Part, Surface, patch
from nestfinder.model.traps import Traps
from nestfinder.schema import Floats
from nestfinder.spatial import binning

#: Where witnesses are too dense to show their colonies, nests are taken to be no denser than this
#: many within one range of a point. For *V. velutina* that is 12 to the km²: towns in
#: France have reached over 10 (doi 10.1007/s13355-016-0470-z).
MOST_NESTS_IN_RANGE = 6.0
#: The dispersal distance is at least this many ranges, and just that where it is not known.
DISPERSAL_IN_RANGES = 5.0


@dataclass(frozen=True)
class Evidence:
    """The plan's season, and the rough marks that queens and earlier seasons leave."""

    sightings: Sightings
    nests: Nests
    flights: Flights
    traps: Traps
    searches: Searches
    rough_xy: Floats
    rough_weight: Floats


@dataclass(frozen=True)
class Model:
    surface: Surface
    foraging: Foraging
    #: How many separate places and directions the evidence comes from.
    places: int
    #: The share of the clues that lie where single colonies were told apart.
    resolved: float


def fit(
    evidence: Evidence, *, range_m: float, doubt: float, dispersal_m: float | None, seed: int
) -> Model:
    """Fit the model. `doubt` is the standard deviation of the log of `range_m`."""
    witnesses, traps = evidence.sightings.witnesses(), evidence.traps.pooled()
    dispersal_m = dispersal_m or DISPERSAL_IN_RANGES * range_m
    foraging = learn_foraging(witnesses.xy, range_m, doubt, dispersal_m, seed)
    range_m = foraging.range_m
    dispersal_m = max(dispersal_m, DISPERSAL_IN_RANGES * range_m)
    catches, empty_traps = traps.sort(range_m)
    clues = Clues.of([*evidence.flights.tracks(), *catches], witnesses, range_m)
    absences = Absences(evidence.searches, empty_traps, range_m)

    density = _density(clues.xy, 1.5 * dispersal_m)
    least_size = float(density.max(initial=0)) * np.pi * range_m**2 / MOST_NESTS_IN_RANGE
    foraging = Foraging(range_m, max(foraging.size, least_size))
    loners = Loners.of(clues, density, foraging, absences)
    known = evidence.nests.hornets_at(clues, loners.clues_per_m2, foraging)
    otherwise = loners.clues_per_m2 + known

    rows = np.flatnonzero(loners.resolved)
    unclaimed = rows[(rows >= len(clues.leads)) & (known < 3 * loners.clues_per_m2)[rows]]
    inference = Inference(clues, rows, otherwise, loners.prior, foraging, absences)
    colonies = inference.run(group(clues, unclaimed, otherwise, loners.prior, foraging, seed))
    lone_nests = loners.nests_per_m2 / (otherwise + inference.explained)

    seen_xy = np.vstack([clues.xy, *(colony.grid.centre for colony in colonies)])
    seen = np.append(lone_nests * loners.escaped, [colony.chance for colony in colonies])
    own = (seen_xy, seen * foraging.unseen / (1 - foraging.unseen))
    others = _other_marks(evidence, foraging)
    unreported = habitat.unreported(own, others, witnesses.xy, range_m, dispersal_m)

    parts: list[Part] = [
        *((patch(c.grid, c.chance * c.position), owner) for owner, c in enumerate(colonies)),
        *loners.parts(lone_nests, first_owner=len(colonies)),
        *((blobs, NOBODY) for blobs in unreported),
    ]
    places = len(clues.xy) - len(catches) + np.count_nonzero(traps.count)
    return Model(
        Surface.of(parts, absences),
        foraging,
        places=int(places) + sum(len(xy) for xy, _ in others),
        resolved=len(rows) / len(clues.xy) if len(clues.xy) else 1.0,
    )


def _density(xy: Floats, mean_m: float) -> Floats:
    """The points per m² around each point."""
    square = binning.squares(xy, mean_m / 3)
    middles, counts = binning.pool(xy, None, square)
    return habitat.density(middles, middles, counts, mean_m)[square]


def _other_marks(evidence: Evidence, foraging: Foraging) -> list[habitat.Marks]:
    """Known nests, and then queens and earlier records, of which a flight's worth count once."""
    label = binning.groups(evidence.rough_xy, 2 * foraging.range_m)
    rough_xy, _ = binning.pool(evidence.rough_xy, evidence.rough_weight, label)
    rough = np.zeros(len(rough_xy))
    np.maximum.at(rough, label, evidence.rough_weight)
    found = np.ones(len(evidence.nests.xy))
    implied = habitat.IMPLIED_NESTS * foraging.unseen
    return [(evidence.nests.xy, implied * found), (rough_xy, implied * rough)]
