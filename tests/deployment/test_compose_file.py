"""What the compose file promises, short of running it."""

import re
import socket
from types import SimpleNamespace

import pytest

from mtreview.launcher import local_site
from tests.conftest import ROOT
from tests.deployment.compose import DOCKERFILE, OURS, SERVICES, Compose, interpolate, words

ADDRESSES = {"--bind", "--server-host", "--server-port", "--models"}
SECRET = "k3y-0f-a-s3rvic3"


def without_addresses(command):
    return tuple(
        word
        for before, word in zip(["", *command], command, strict=False)
        if ADDRESSES.isdisjoint({before, word})
    )


def test_it_runs_the_same_commands_as_serve(monkeypatch, settings):
    started = []
    settings.EXTERNAL_MOSES_URL = ""
    monkeypatch.setattr(local_site, "resume_work", lambda: None)
    monkeypatch.setattr(local_site.Site, "_healthy", lambda site: True)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        site = local_site.Site(listener, print)
        site.children = SimpleNamespace(start=lambda name, *args, **_: started.append(args))
        site.start_decoder()
        site.start()
    commands = [words(SERVICES[name]["command"]) for name in OURS if name != "prepare"]
    assert sorted(map(without_addresses, commands)) == sorted(map(without_addresses, started))


def test_only_the_web_port_is_published_and_only_on_loopback():
    published = {name: each["ports"] for name, each in SERVICES.items() if "ports" in each}
    assert published == {"web": ["127.0.0.1:8000:8000"]}


def test_all_that_keeps_running_is_checked_and_ours_waits_for_the_migrations():
    assert [name for name, each in SERVICES.items() if "healthcheck" not in each] == ["prepare"]
    for name in set(OURS) - {"prepare"}:
        waits = SERVICES[name]["depends_on"]
        assert waits == {"prepare": {"condition": "service_completed_successfully"}}


def test_there_is_no_default_password():
    with pytest.raises(AssertionError, match="POSTGRES_PASSWORD"):
        interpolate(SERVICES["postgres"]["environment"]["POSTGRES_PASSWORD"], {})


def test_the_image_drops_root_and_owns_its_volumes():
    assert re.findall(r"^USER (.+)", DOCKERFILE, re.M) == ["mtreview"]
    owned = re.search(r"install -d -o mtreview .*", DOCKERFILE)[0].split()
    assert all(volume.partition(":")[2] in owned for volume in SERVICES["web"]["volumes"])


def test_every_documented_setting_reaches_the_site_and_none_the_decoder(tmp_path):
    table = re.findall(r"^\| `([A-Z_…]+)`", (ROOT / "docs/configuration.md").read_text(), re.M)
    names = {name.replace("…", "MAIN") for name in table} - {"MTREVIEW_DATA"}
    compose = Compose(tmp_path, dict.fromkeys([*names, "POSTGRES_PASSWORD"], SECRET))
    assert {"MTREVIEW_KEY_MAIN", "SITE_URL"} < names
    for service in ("web", "services-worker"):
        assert {f"{name}={SECRET}" for name in names} < {
            *compose.run(service, "env").stdout.split()
        }
    assert SECRET not in compose.run("decoder", "env").stdout


def test_postgresql_takes_the_connections_of_two_of_everything():
    def option(command, name, default):
        return int(command[command.index(name) + 1]) if name in command else default

    web = words(SERVICES["web"]["command"])
    most = option(web, "--workers", 1) * option(web, "--threads", 1) + 3  # with the scheduler's
    for name in (name for name in OURS if name.endswith("worker")):
        # A job and its pulse have one each; the main thread and the worker's two pulses too.
        most += 2 * option(words(SERVICES[name]["command"]), "-c", 1) + 3
    limit = int(re.search(r"max_connections=(\d+)", SERVICES["postgres"]["command"])[1])
    assert f"at most {most} connections" in (ROOT / "docs/deployment.md").read_text()
    assert 2 * most + 10 < limit
