"""Automatic scores, and tests of their differences."""
