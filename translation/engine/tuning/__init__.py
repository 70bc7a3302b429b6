"""Fits the weights of a log-linear model to reference translations."""
