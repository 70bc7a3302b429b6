"""Decides which corrections the models learn and when, and tells volunteers their effect."""
