"""Detectors that need no training, as components that `classify` can score."""
