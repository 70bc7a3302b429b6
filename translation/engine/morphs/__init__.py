"""Splits words into morphs, without supervision."""
