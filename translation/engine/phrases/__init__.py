"""Phrase pairs: extraction, scoring and the table that holds them."""
