"""Signing up, logging in, roles and personal data."""
