import numpy as np
import pytest

from nestfinder.spatial.smoothing import Blur


def test_blur_keeps_the_mass_and_has_the_stated_width():
    axis = np.arange(-1500, 1500, 20.0)
    xy = np.stack(np.meshgrid(axis, axis), axis=2).reshape(-1, 2) + 37
    mass = np.zeros(len(xy))
    mass[source := np.argmin(np.hypot(*xy.T))] = 5
    share = Blur.over(xy, 100, [1.0]).density(mass) * 20**2 / 5
    assert share.sum() == pytest.approx(1, rel=0.01)
    assert share @ np.hypot(*(xy - xy[source]).T) == pytest.approx(90, rel=0.05)
    blur = Blur.over(xy, 100, [0.5, 0.3, 0.2])
    assert blur.density(mass).sum() * 20**2 == pytest.approx(5, rel=0.01)
    assert blur.count(mass, level=1)[source] == pytest.approx(5, rel=0.2)
