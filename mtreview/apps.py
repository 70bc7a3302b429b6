import os
from importlib import import_module

from django.apps import AppConfig


class Config(AppConfig):
    name = "mtreview"

    def ready(self) -> None:
        """Load the Celery app in every process, since any of them may send a job's message."""
        from mtreview.celery import app

        app.set_default()
        if os.environ.get("MTREVIEW_ALIVE_FILE"):
            import_module("mtreview.monitoring.liveness_file")  # which listens to Celery's signals
