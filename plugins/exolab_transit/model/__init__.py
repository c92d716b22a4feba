"""The model as users call it: the two bodies, and their flux, χ² and positions."""
