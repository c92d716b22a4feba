"""What a moon's signal means on this star: controls, tests, the radius limit and the verdict."""
