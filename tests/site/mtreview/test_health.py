import pytest

from mtreview.monitoring import healthz
from translation.jobs import heartbeats
from translation.models import Heartbeat
from translation.models.job_kinds import QUEUES


@pytest.fixture(autouse=True)
def _all_is_well(engine, monkeypatch, settings, tmp_path):
    monkeypatch.setattr(healthz, "probe", engine.probe)
    settings.DATA_DIR = tmp_path
    (tmp_path / "queue").mkdir()
    heartbeats.beat("scheduler", *(f"{queue} worker" for queue in QUEUES))


def down(client):
    response = client.get("/healthz")
    assert response.status_code == (503 if response.json()["down"] else 200)
    return response.json()["down"]


def test_a_working_site_is_healthy(client):
    assert down(client) == []


def test_a_silent_worker_and_a_dead_decoder_are_named(client, engine):
    engine.down_for = 1
    Heartbeat.objects.filter(name="training worker").delete()
    assert down(client) == ["worker", "decoder"]


def test_a_missing_queue_folder_is_named(client, settings, tmp_path):
    settings.REDIS_URL = ""
    (tmp_path / "queue").rmdir()
    assert down(client) == ["broker"]
