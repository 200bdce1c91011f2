"""Positions on a plane in metres: projection, binning, grids and smoothing."""
