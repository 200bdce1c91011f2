"""The weights under which earlier days best foretell the nests that were found afterwards.

A nest found after a replay's day is a colony's, with the chance y M / L, or else the background's.
M are the colonies that the replay observed, L all the nests then still to be found, and y the share
of observed colonies that go on to be found. EM fits y and the background's a and ω.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nestfinder.model.background import WIDTHS
from nestfinder.model.history import Replay
from nestfinder.model.parameters import PRIOR_NESTS, PRIOR_RECORDS, WIDTH_TILT
from nestfinder.schema import Floats
from nestfinder.spatial.binning import place_numbers

PRIOR_WIDTHS = WIDTHS**WIDTH_TILT / (WIDTHS**WIDTH_TILT).sum()
#: Keeps a nest that no record foretells out of the fit: one in a million km².
ANYWHERE = 1e-12
STEPS = 60


@dataclass(frozen=True)
class Weights:
    #: a: for a record of each type in `Snapshot.sources`.
    types: Floats
    #: ω: for each of the background's widths. They sum to 1.
    widths: Floats
    #: y: the share of the observed colonies whose nests go on to be found.
    found: float
    #: The nests that these were learnt from.
    nests: Floats


def learn(replays: Sequence[Replay], now: float, left: float, usually_found: float) -> Weights:
    """Fit the weights to the nests known by `now`, when `left` more are due this season.

    A nest that follows several replays counts once in all. With no replay, these are the priors,
    of which `usually_found` is that of y.
    """
    types, widths, found = np.ones(3), PRIOR_WIDTHS, usually_found
    if not replays:
        return Weights(types, widths, found, np.zeros((0, 2)))
    later = np.concatenate([one.known for one in replays]) <= now
    day = np.repeat(range(len(replays)), [len(one.xy) for one in replays])[later]
    xy = np.concatenate([one.xy for one in replays])[later]
    kernels = np.concatenate([one.kernels for one in replays])[later]
    colonies = np.concatenate([one.colonies for one in replays])[later]
    nest = place_numbers(xy)
    weight = 1 / np.bincount(nest)[nest]

    then = [one.snapshot for one in replays]
    votes = np.array([[points.weight.sum() for points in one.sources] for one in then])
    observed = np.array([one.observed for one in then])
    still_due = left * np.array([one.season == now // 12 for one in then])
    remaining = np.maximum(np.bincount(day) + still_due, observed + 1)
    own_due = np.bincount(day, weight) @ (observed / remaining)
    for _ in range(STEPS):
        rest = (1 - found * observed / remaining) / (votes @ types)
        parts = kernels * np.outer(types, widths) * rest[day, None, None]
        own = found * colonies / remaining[day]
        credit = weight / (parts.sum(axis=(1, 2)) + own + ANYWHERE)
        parts *= credit[:, None, None]
        due = np.bincount(day, parts.sum(axis=(1, 2))) / (votes @ types) @ votes
        types = (parts.sum(axis=(0, 2)) + PRIOR_NESTS) / (due + PRIOR_NESTS)
        widths = parts.sum(axis=(0, 1)) + PRIOR_NESTS * PRIOR_WIDTHS
        widths /= widths.sum()
        found = min((own @ credit + PRIOR_RECORDS * usually_found) / (own_due + PRIOR_RECORDS), 1.0)
    return Weights(types, widths, found, xy[np.unique(nest, return_index=True)[1]])
