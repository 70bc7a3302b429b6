import stat
import subprocess
import sys

import pytest
from kombu import Connection

from mtreview.cli import FILE_COMMANDS
from tests.conftest import ROOT


def test_preview_prints_what_an_import_would_read_and_leaves_no_trace(shell):
    (shell.folder / "a.fi").write_bytes("Hyvää  päivää.\r\n".encode("utf-16"))
    (shell.folder / "a.en").write_text("Good day.")
    shell.env["PYTHONIOENCODING"] = "ascii"
    result = shell.run("preview", "a", "--langs", "fi-en")
    assert result.stdout == '{"source": "Hyvää päivää.", "target": "Good day."}\n'
    assert sorted(path.name for path in shell.folder.iterdir()) == ["a.en", "a.fi"]


@pytest.mark.parametrize("name", [*sorted(FILE_COMMANDS), "demo"])
def test_help_makes_no_data_folder(shell, name):
    assert f"mtreview {name}" in shell.run(name, "--help").stdout
    assert list(shell.folder.iterdir()) == []


def test_the_data_folder_and_its_generated_secret_are_private_and_kept(shell):
    secret = shell.folder / "mtreview-data" / "secret-key"
    assert shell.run("check").returncode == 0
    key = secret.read_text()
    shell.run("check")
    assert secret.read_text() == key
    assert len(key) >= 50
    assert [stat.S_IMODE(path.stat().st_mode) for path in (secret.parent, secret)] == [0o700, 0o600]


def test_a_bad_setting_is_named_in_one_line(shell):
    shell.env["MOSES_URL"] = "localhost:8080"
    result = shell.run("serve")
    assert result.returncode == 1
    assert result.stderr == "mtreview: MOSES_URL must start with http:// or https://\n"


def test_neither_the_web_process_nor_the_tasks_import_numba(shell):
    script = (
        "import sys, mtreview.wsgi, mtreview.urls, feedback.tasks;sys.exit('numba' in sys.modules)"
    )
    env = {**shell.env, "PYTHONPATH": str(ROOT)}
    assert subprocess.run([sys.executable, "-c", script], cwd=shell.folder, env=env).returncode == 0


def test_the_folder_broker_delivers_in_order_and_leaves_no_files(tmp_path):
    folders = {"data_folder_in": str(tmp_path), "data_folder_out": str(tmp_path)}
    with Connection(
        transport="mtreview.workers.folder_broker:Transport", transport_options=folders
    ) as broker:
        queue = broker.SimpleQueue("jobs", no_ack=True)
        for number in range(50):
            queue.put(number)
        assert [queue.get_nowait().payload for _ in range(50)] == list(range(50))
    assert list(tmp_path.iterdir()) == []


def test_the_overview_lists_our_commands_and_not_djangos(shell):
    overview = shell.run().stdout
    assert all(f"\n  {name} " in overview for name in (*FILE_COMMANDS, "demo", "export_corpus"))
    assert "makemigrations" not in overview


def test_an_admin_can_be_made_before_the_first_start(shell):
    shell.env |= {"DATABASE_URL": "", "DJANGO_SUPERUSER_PASSWORD": "a phrase for tests"}
    result = shell.run("createsuperuser", "--noinput", "--username=curator1", "--email=a@b.example")
    assert result.stdout == "Superuser created successfully.\n", result.stderr
