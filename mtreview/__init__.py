"""The site as a whole: settings, URLs, the Celery app, health and the launcher."""
