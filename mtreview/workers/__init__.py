"""Celery's broker on a folder, and its scheduler."""
