"""Positions as counts in square cells, to keep homes private and pages small."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from nestfinder.schema import Floats, Ints

EQUATOR_M = 40_075_017
MERCATOR_LIMIT_DEG = 85.05
MAX_CELLS = 4000
SAMPLE = 50_000
#: Reports that nobody has confirmed are mostly homes, and are shown in squares at least this wide.
PRIVATE_CELL_M = 2000


@dataclass(frozen=True)
class Grid:
    """The occupied tiles of a web map at one zoom level. Their edges owe nothing to the data."""

    zoom: int
    x: Ints
    y: Ints
    #: The cell of each position.
    cell: Ints
    #: A cell's side where it is shortest, nearest the pole.
    side_m: float

    @classmethod
    def over(
        cls, latitude: Floats, longitude: Floats, least_side_m: float, most_cells: int = MAX_CELLS
    ) -> Self:
        """The finest grid that has sides of at least this length, and few enough cells."""
        up = np.radians(np.clip(latitude, -MERCATOR_LIMIT_DEG, MERCATOR_LIMIT_DEG))
        parallel_m = EQUATOR_M * np.cos(np.abs(up).max())
        zoom = int(np.log2(parallel_m / least_side_m))
        x = ((longitude + 180) / 360 * 2**zoom).astype(np.int64) % 2**zoom
        y = ((1 - np.arcsinh(np.tan(up)) / np.pi) / 2 * 2**zoom).astype(np.int64)
        keys = x << 32 | y
        # Most of the halving is settled on a sample, which is far quicker.
        for step in (1 + len(keys) // SAMPLE, 1):
            while len(pd.unique(keys[::step])) > most_cells:
                # Halve x and y at once, and drop the bit of x that slid into y.
                keys >>= 1
                keys &= ~(1 << 31)
                zoom -= 1
        cell, keys = pd.factorize(keys)
        return cls(zoom, keys >> 32, keys & 0xFFFFFFFF, cell, parallel_m / 2**zoom)

    def middles(self) -> tuple[Floats, Floats]:
        """The latitude and the longitude of each cell's middle."""
        across, down = (np.array([self.x, self.y]) + 0.5) / 2**self.zoom
        return np.degrees(np.arctan(np.sinh(np.pi * (1 - 2 * down)))), 360 * across - 180

    def shared(self, labels: Ints) -> Ints:
        """For each cell, the label that all its positions have, or else 0."""
        found = np.zeros(len(self.x), dtype=np.intp)
        found[self.cell] = labels
        found[self.cell[found[self.cell] != labels]] = 0
        return found

    def counts(self) -> dict[str, Any]:
        """The cells and their counts, for the page."""
        cells = {"x": self.x.tolist(), "y": self.y.tolist()}
        return {"zoom": self.zoom, "cells": cells | {"count": np.bincount(self.cell).tolist()}}
