"""`rediss://` against a real Redis with a certificate of the test's own."""

import shutil
import socket
import subprocess

import pytest

from tests.releases.sites import Site
from tests.stack.conftest import wait_until

CONNECT = """
import json
from kombu.exceptions import OperationalError
from translation.jobs import queues
try:
    print(queues.length("update"))
except OperationalError as error:
    print(json.dumps(str(error)))
"""

pytestmark = pytest.mark.skipif(
    not (shutil.which("redis-server") and shutil.which("openssl")), reason="needs Redis and openssl"
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Its port, and its certificate, which is for the name localhost."""
    folder = tmp_path_factory.mktemp("redis")
    request = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out crt -subj /CN=localhost"
    subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = (
        f"redis-server --bind 127.0.0.1 --port 0 --tls-port {port} --tls-cert-file crt "
        "--tls-key-file key --tls-auth-clients no --logfile log"
    )
    (folder / "log").touch()
    with subprocess.Popen(command.split(), cwd=folder) as redis:
        try:
            wait_until(lambda: "Ready" in (folder / "log").read_text() or redis.poll())
            yield port, folder / "crt"
        finally:
            redis.kill()


@pytest.mark.parametrize("trusted_by", ["nobody", "the address", "the environment"])
@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
def test_only_a_trusted_certificate_of_that_host_is_accepted(server, tmp_path, host, trusted_by):
    (port, certificate), site = server, Site(tmp_path)
    query = f"?ssl_ca_certs={certificate}" * (trusted_by == "the address")
    site.env["REDIS_URL"] = f"rediss://{host}:{port}/0{query}"
    if trusted_by == "the environment":
        site.env["SSL_CERT_FILE"] = str(certificate)
    outcome = site.evaluate(CONNECT)
    if host == "localhost" and trusted_by != "nobody":
        assert outcome == 0
    else:
        assert "certificate verify failed" in str(outcome)
