"""A plain heat map of all records: the strongest control that knows nothing of hornets."""

import numpy as np

from nestfinder.model import sources
from nestfinder.model.colonies import Colonies
from nestfinder.model.evidence.absences import Absences
from nestfinder.model.evidence.timeline import Evidence
from nestfinder.model.intensity import Factor, Intensity, Layer
from nestfinder.spatial.grid import Grid


def heat_map(evidence: Evidence, sigma_m: float, land: Factor) -> Intensity:
    """A Gaussian on every hornet and nest of any season. Those at one place share one vote."""
    votes = sources.votes(np.vstack([table.xy for table in (evidence.nests, *evidence.hornets)]))
    nothing = evidence.where(lambda records: np.zeros(len(records), bool))
    no_cells = np.zeros((0, 1, 1))
    return Intensity(
        Colonies.of(Grid(np.zeros((0, 2)), np.zeros(0), 1), no_cells, np.zeros(0), no_cells),
        [Layer.of(votes.pooled(sigma_m / 4), sigma_m)],
        Absences(nothing.searches, nothing.traps, sigma_m),
        sd=1,
        land=land,
    )
