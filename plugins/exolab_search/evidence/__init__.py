"""A moon against no moon: by the best fits (ΔBIC), and by the integrals (the Bayes factor)."""
