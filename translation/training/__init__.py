"""Turns corrections into a new model version, and checks it."""
