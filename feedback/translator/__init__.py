"""Translates a user's own text, for both the page and the API."""
