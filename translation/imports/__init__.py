"""Brings files into a project."""
