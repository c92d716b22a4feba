"""The star's noise, the transits' own times, and the planet alone."""
