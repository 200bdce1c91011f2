"""From evidence to one intensity of undiscovered nests. docs/model.md gives the formulas."""
