"""Reads and writes models in the format of the transformers library."""
