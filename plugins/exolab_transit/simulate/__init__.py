"""Labelled light curves: ranges and random numbers → priors → simulators."""
