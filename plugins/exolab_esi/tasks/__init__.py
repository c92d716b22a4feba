"""The experiments that train and test the models."""
