"""What the evidence says on one day, before anything is learnt from earlier days."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nestfinder.model import colonies, kernel, sources
from nestfinder.model.encounters import Encounters
from nestfinder.model.evidence.absences import Absences
from nestfinder.model.evidence.nests import Nests
from nestfinder.model.evidence.records import Fieldwork
from nestfinder.model.evidence.sightings import Foragers, Sightings
from nestfinder.model.evidence.timeline import Evidence
from nestfinder.model.foraging import Foraging, learn_foraging
from nestfinder.model.parameters import DISPERSAL_RANGES, MOST_NESTS_IN_RANGE, STRAYS
from nestfinder.model.sources import Points
from nestfinder.schema import Bools, Floats
from nestfinder.spatial import binning

#: Colonies are told apart among at most this many sightings, the densest districts first.
MOST_RESOLVED = 3000


@dataclass(frozen=True)
class Distances:
    """What is known beforehand of how far the species goes."""

    #: A forager's mean distance from its nest, and the deviation of the log of that.
    range_m: float
    range_sd: float
    #: A new nest's mean distance from the one that its queen left.
    dispersal_m: float


@dataclass(frozen=True)
class Snapshot:
    season: int
    #: The range that sets the scale of the background: the known one, or else the learnt.
    range_m: float
    foraging: Foraging
    absences: Absences
    colonies: colonies.Colonies
    #: The sightings among which colonies were not told apart, each with its share of a nest.
    unresolved: Points
    #: The background's sources: this season's hornets, this season's nests, and older records.
    sources: tuple[Points, Points, Points]
    #: The colonies, found or not, whose queens founded this season's nests.
    parents: float
    #: The share of this season's known nests that had a hornet reported nearby.
    sighted: float
    #: How many separate places and directions the evidence comes from.
    places: int
    #: The share of the encounters that lie where colonies were told apart.
    resolved: float

    @property
    def observed(self) -> float:
        """The expected undiscovered nests behind this season's encounters."""
        return float(self.colonies.chance.sum() + self.unresolved.weight.sum())

    @classmethod
    def of(cls, evidence: Evidence, distances: Distances, seed: int) -> Self:
        """Infer the colonies, and gather the sources of the background."""
        this = evidence.of_colonies()
        sightings, traps = this.sightings.pooled(), this.traps.pooled()
        foraging = learn_foraging(
            sightings.xy, distances.range_m, distances.range_sd, distances.dispersal_m, seed
        )
        range_m = foraging.range_m
        dispersal_m = max(distances.dispersal_m, DISPERSAL_RANGES * range_m)
        catches, empty_traps = traps.split(range_m)
        fieldwork: list[Fieldwork] = [catches] if len(catches.xy) else []
        fieldwork += [this.flights.tracks(range_m)] if len(this.flights) else []
        absences = Absences(this.searches, empty_traps, range_m)

        xy = np.vstack([*(kind.xy for kind in fieldwork), sightings.xy])
        hornets, first = Points(xy, np.ones(len(xy))), len(xy) - len(sightings)
        density = np.take(*hornets.density(dispersal_m))
        in_range = density * np.pi * range_m**2
        least = in_range.max(initial=0) / MOST_NESTS_IN_RANGE
        foraging = Foraging(range_m, max(foraging.size, least))
        # Where a hornet has more than one nest within its range, colonies cannot be told apart.
        resolved = _densest(sightings.xy, range_m, in_range[first:] < foraging.size)
        seen = Encounters.of(fieldwork, Foragers.of(sightings[resolved], range_m), range_m)
        near = np.append(density[:first], density[first:][resolved])

        old_nests, old_hornets = sources.older(evidence, range_m, dispersal_m)
        old = sources.joined(old_nests, old_hornets)
        old_colonies = sources.votes(old_hornets.xy, old_hornets.weight, 2 * range_m)
        around = hornets, sources.votes(this.nests.xy), sources.votes(old.xy, old.weight)
        return cls(
            evidence.season,
            range_m if distances.range_sd >= 1 else distances.range_m,
            foraging,
            absences,
            colonies.infer(seen, near, this.nests, absences, foraging, seed),
            _unresolved(sightings[~resolved], density[first:][~resolved], this.nests, foraging),
            sources=around,
            parents=float(old_nests.weight.sum() + old_colonies.weight.sum()),
            sighted=_sighted(this.nests.xy, xy, range_m),
            places=sum(map(len, around)) - len(catches.xy) + int(np.count_nonzero(traps.count)),
            resolved=len(seen) / len(xy) if len(xy) else 1.0,
        )


def _densest(xy: Floats, range_m: float, allowed: Bools) -> Bools:
    """The allowed points or, if they are too many, those of the densest districts."""
    if allowed.sum() <= MOST_RESOLVED:
        return allowed
    district = binning.squares(xy, 4 * kernel.REACH * range_m)
    count = np.bincount(district, allowed)
    order = np.argsort(-count * (count <= MOST_RESOLVED), kind="stable")
    chosen = np.zeros(len(count), bool)
    chosen[order] = np.cumsum(count[order]) <= MOST_RESOLVED
    return allowed & chosen[district]


def _unresolved(sightings: Sightings, density: Floats, nests: Nests, foraging: Foraging) -> Points:
    """Each sighting stands for its share of a colony, less what found nests explain."""
    share = np.full(len(sightings), (1 - foraging.unseen) / foraging.size / (1 + STRAYS))
    if len(nests) and len(sightings):
        nest, alive = nests.around(sightings.xy, sightings.seen, foraging.range_m)
        east, north = (sightings.xy[:, axis, None] - nests.xy[:, axis][nest] for axis in (0, 1))
        fits = alive * kernel.density(east**2 + north**2, kernel.scale_m(foraging.range_m))
        share *= density / (density + colonies.explained(nest, fits, density, foraging))
    return Points(sightings.xy, share)


def _sighted(nests: Floats, hornets: Floats, range_m: float) -> float:
    """The share of the nests that have a hornet in their own square, four ranges wide.

    One more nest is counted, with none, so that a few cannot make it certain.
    """
    square = binning.squares(np.vstack([nests, hornets]), 4 * range_m)
    with_hornet = np.bincount(square[len(nests) :], minlength=len(square)) > 0
    return float(with_hornet[square[: len(nests)]].sum() / (len(nests) + 1))
