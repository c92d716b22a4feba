"""The posterior of a planet and its moon, sampled with emcee."""
