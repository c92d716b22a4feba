"""The regressors, and the stored models that are made of them."""
