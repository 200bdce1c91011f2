"""Evidence in, one intensity of undiscovered nests out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nestfinder.model import background, total
from nestfinder.model.covariates import Covariate, learn_habitat
from nestfinder.model.evidence.timeline import Evidence
from nestfinder.model.history import History, Replay
from nestfinder.model.intensity import Factor, Intensity, everywhere, scatter
from nestfinder.model.learning import PRIOR_WIDTHS, Weights, learn
from nestfinder.model.parameters import FOUND_POWER, PRIOR_NESTS
from nestfinder.model.snapshot import Snapshot
from nestfinder.model.sources import Points

#: The background is averaged over this many random points.
SAMPLE = 4000


@dataclass(frozen=True)
class Model:
    """The intensity on one day, and what went into it."""

    intensity: Intensity
    evidence: Evidence
    snapshot: Snapshot
    weights: Weights
    #: For each covariate, the share of its fitted effect that is kept.
    covariate_shares: list[float]

    @property
    def foraging_m(self) -> float:
        """A forager's mean distance from its nest, as adjusted to the records."""
        return self.snapshot.foraging.range_m

    def nests_left(self, within: Factor = everywhere) -> tuple[float, int, int]:
        """The expected undiscovered nests on some ground, and the ends of a 90% interval."""
        spread, own = (points.weight * within(points.xy) for points in self._sample)
        chances, expected = self.intensity.colonies.chance, float(spread.sum() + own.sum())
        # A register's total is uncertain as a whole, its colonies included.
        share = own.sum() / (chances.sum() or 1) * _before_register(self.evidence)
        sure = chances * min(share, 1)
        return expected, *total.interval(sure, max(expected - sure.sum(), 0), self.intensity.sd)

    @cached_property
    def _sample(self) -> tuple[Points, Points]:
        return self.intensity.sample(5 * SAMPLE)


def fit_model(
    history: History,
    covariates: Sequence[Covariate] = (),
    land: Factor = everywhere,
    *,
    before: int | None = None,
) -> Model:
    """The model of today or, from only what was known then, of the eve of the month `before`."""
    if before is None:
        evidence = history.everything
        snapshot = Snapshot.of(evidence, history.distances, history.seed)
    else:
        evidence, snapshot = history.evidence.before(before), history.replay(before).snapshot
    left, replays = _left(evidence, snapshot), history.replays(evidence.now)
    replayed = min((len(history.evidence.nests) + 1) / (len(evidence.nests) + 1), 1)
    # Where most colonies go unseen, reports are casual, and fewer lead to a find.
    unseen = snapshot.foraging.unseen
    weights = learn(
        replays, evidence.now, replayed * left.median, usually_found=1 - unseen**FOUND_POWER
    )
    # The replays end within a season. Until this one has nests, its queens may have gone further.
    afresh = _before_register(evidence) / 2
    weights = replace(weights, widths=(1 - afresh) * weights.widths + afresh * PRIOR_WIDTHS)
    habitat, shares = _habitat(covariates, replays, weights)

    observed = weights.found * snapshot.observed
    # Each observed colony that gets found stands for others that nobody saw.
    implied = observed / max(snapshot.sighted, 1 - unseen)
    unreported = max(left.median, implied) - observed
    layers = background.layers(snapshot, weights.types, weights.widths, unreported, weights.found)
    if len(xy := scatter(layers, SAMPLE).xy):  # habitat and water move nests, and remove none
        mean = (habitat(xy) * land(xy)).mean() or 1
        layers = [replace(layer, mass=layer.mass / mean) for layer in layers]
    colonies = snapshot.colonies.times(weights.found)
    intensity = Intensity(colonies, layers, snapshot.absences, left.sd, habitat, land)
    return Model(intensity, evidence, snapshot, weights, shares)


def _before_register(evidence: Evidence) -> float:
    """1 while this season has no known nest, falling towards 0 as they come in."""
    return PRIOR_NESTS / (PRIOR_NESTS + np.count_nonzero(evidence.nests.season == evidence.season))


def _left(evidence: Evidence, snapshot: Snapshot) -> total.Estimate:
    """The nests still to be found, by the register's pace, unless the sightings show fewer.

    If the share p of the known nests had been sighted, the colonies that are sighted now stand for
    1 / p times as many (Lincoln and Petersen), and for more the earlier in the season it is.
    """
    left = total.nests_left(evidence.nests, evidence.now, snapshot.parents)
    sighted = snapshot.sighted * total.usual_share(evidence.now % 12)
    return replace(left, median=min(left.median, (snapshot.observed + 1) / max(sighted, 1e-9)))


def _habitat(
    covariates: Sequence[Covariate], replays: list[Replay], weights: Weights
) -> tuple[Factor, list[float]]:
    if not covariates or not replays:
        return everywhere, [0.0] * len(covariates)
    then = (background.layers(one.snapshot, weights.types, weights.widths, 1, 0) for one in replays)
    expected = np.vstack([scatter(layers, SAMPLE).xy for layers in then])
    return learn_habitat(covariates, weights.nests, expected)
