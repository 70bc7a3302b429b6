import signal
import socket
import subprocess
import sys
import zipfile

import pytest

from tests.conftest import ROOT
from tests.stack.conftest import processes, wait_until

pytestmark = pytest.mark.slow


def members(groups):
    return [args for _, _, group, args in processes() if group in groups]


def install_wheel(shell):
    """Point the shell at an unpacked wheel instead of at the checkout."""
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", shell.folder / "dist"]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    site_packages = shell.folder / "site-packages"
    zipfile.ZipFile(next((shell.folder / "dist").iterdir())).extractall(site_packages)
    shell.env["PYTHONPATH"] = str(site_packages)
    shell.program = [sys.executable, "-m", "mtreview"]
    return {path.name for path in site_packages.iterdir() if path.suffix != ".dist-info"}


def test_the_bundled_demo_starts_stops_and_keeps_its_data(shell):
    first = shell.launch("demo")
    assert first.down() == []
    assert first.url.startswith("http://127.0.0.1:")
    assert "already running" in shell.run("serve", "--port", "0").stderr
    groups = first.children()
    assert len(groups) == 7
    first.process.send_signal(signal.SIGINT)
    assert first.process.wait() == 0
    assert members(groups) == []
    assert "Traceback" not in first.log.read_text()

    second = shell.launch("demo")
    assert second.login == first.login
    assert "Training" not in second.log.read_text()
    assert "Added" not in second.log.read_text()
    groups = second.children()
    second.process.kill()
    wait_until(lambda: members(groups) == [])


def test_a_wheel_carries_the_pages_and_the_demo_text(shell):
    assert install_wheel(shell) == {"mtreview", "feedback", "translation"}
    news = shell.folder / "site-packages/mtreview/demo_text/news.fi"
    assert news.read_bytes() == (ROOT / "mtreview/demo_text/news.fi").read_bytes()
    site = shell.launch("serve")
    assert "Teach a machine" in site.get("/")
    assert "Opeta kone" in site.get("/", {"Accept-Language": "fi"})
    for path in ("/static/mtreview/site.css", "/static/admin/css/base.css"):
        assert ":root" in site.get(path)


def test_a_busy_port_is_named_before_any_slow_work(shell):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = shell.run("demo", "--port", str(taken.getsockname()[1]))
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert "try another --port" in line


def test_a_mistake_in_the_users_files_is_one_line_and_stores_no_project(shell):
    (shell.folder / "news.txt").write_text("Uutinen.\n")
    own_text = ("--langs", "fi-en", "--corpus", "typo", "--sentences", "news.txt")
    result = shell.run("demo", "--port", "0", *own_text)
    (line,) = result.stderr.splitlines()
    assert (result.returncode, line.startswith("CommandError: typo")) == (1, True)
    assert "the site has none" in shell.run("export_corpus", "--project=fi-en", "--out=x").stderr
