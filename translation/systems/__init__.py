"""Everything that translates."""
