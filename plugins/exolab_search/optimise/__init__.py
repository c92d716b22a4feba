"""Local fits: least squares, the planet alone, and the planet to first order around its fit."""
