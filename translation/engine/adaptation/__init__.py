"""Adapts a baseline to in-domain text."""
