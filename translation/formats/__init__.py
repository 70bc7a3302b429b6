"""Readers and writers of files. Nothing here knows Django."""
