"""Treats a project as a domain: recognising its text, and reporting on it."""
