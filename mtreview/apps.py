import os
from importlib import import_module

from django.apps import AppConfig


class Config(AppConfig):
    name = "mtreview"

    def ready(self) -> None:
        """Any process that asks for a job sends its message too, so each needs the Celery app."""
        from mtreview.celery import app

        app.set_default()
        if os.environ.get("MTREVIEW_ALIVE_FILE"):
            import_module("mtreview.monitoring.liveness_file")  # which listens to Celery's signals
