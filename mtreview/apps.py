from django.apps import AppConfig


class Config(AppConfig):
    name = "mtreview"

    def ready(self) -> None:
        """Any process that asks for a job sends its message too, so each needs the Celery app."""
        from mtreview.celery import app

        app.set_default()
