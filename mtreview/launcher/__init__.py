"""Runs the whole site on one machine, for `serve` and `demo`."""
