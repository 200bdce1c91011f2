"""Nests already found, which account for the hornets seen while they stood."""

from dataclasses import dataclass

import numpy as np

from nestfinder.model.clues import Clues
from nestfinder.model.sightings import Foraging
from nestfinder.schema import Floats
from nestfinder.spatial import binning

#: Foragers that outlive their nest are assumed to dwindle at this pace.
SURVIVAL_DAYS = 5.0


@dataclass(frozen=True)
class Nests:
    xy: Floats
    uncertainty_m: Floats
    last_day: Floats  # when it was destroyed; NaN if it stands or nobody knows

    def hornets_at(self, clues: Clues, otherwise: Floats, foraging: Foraging) -> Floats:
        """How many witnesses per m² these nests lead one to expect at each clue.

        `otherwise` is the same for every other cause. Each nest's size is fitted by EM.
        """
        if not len(self.xy):
            return np.zeros(len(clues.xy))
        clue, nest, _ = binning.pairs(clues.xy, self.xy, 6 * foraging.range_m)
        late_days = np.nan_to_num(clues.day[clue] - self.last_day[nest]).clip(0)
        alive = np.exp(-((late_days / (2 * SURVIVAL_DAYS)) ** 2))
        each = alive * clues.likelihood_at(clue, self.xy[nest], self.uncertainty_m[nest])
        size = np.full(len(self.xy), foraging.size)
        for _ in range(6):
            total = np.bincount(clue, size[nest] * each, len(clues.xy))
            share = size[nest] * each / (total + otherwise)[clue]
            size = foraging.size_given(np.bincount(nest, share, len(self.xy)).astype(float))
        return total.astype(float)
