"""Curators' decisions, flags, votes and strangers' standing, with all that follows from them."""
