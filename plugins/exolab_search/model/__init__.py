"""What is fitted to what: photometry and its noise, the prior, and the likelihood."""
