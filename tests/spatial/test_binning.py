import numpy as np

from nestfinder.spatial.binning import coarsen
from nestfinder.spatial.projection import ZONE_PITCH_M


def test_a_distant_stray_does_not_coarsen_the_cells(plant):
    xy, _ = plant([[0, 0]], 20_000)
    cells = coarsen(np.vstack([xy, [ZONE_PITCH_M, 0]]), 1000)
    assert 250 < len(cells) <= 1000
    assert cells.weights.sum() == 20_001
