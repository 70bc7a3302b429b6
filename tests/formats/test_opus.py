"""Against a stand-in that answers as the API in Helsinki-NLP/OpusTools does."""

import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from translation.errors import InputError
from translation.formats import opus
from translation.formats.corpus import read_corpus


def archive():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as files:
        files.writestr("README", "Corpus Name: Fables")
        files.writestr("Fables.en-fi.en", "The fox ran.\nIt rained.\n")
        files.writestr("Fables.en-fi.fi", "Kettu juoksi.\nSatoi vettä.\n")
        files.writestr("Fables.en-fi.ids", "1\n2\n")
    return buffer.getvalue()


class StandIn(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        body = self.api(dict(parse_qsl(url.query))) if url.path == "/opusapi/" else self.server.zip
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def api(self, query):
        # OPUS keeps each pair once, in alphabetical order.
        pair = sorted([query["source"], query["target"]])
        known = (pair, query["preprocessing"], query["version"]) == (
            ["en", "fi"],
            "moses",
            "latest",
        )
        file = {"corpus": "Fables", "source": "en", "target": "fi", "url": self.server.zip_url}
        if "corpora" in query:
            found = ["Fables", "Recipes"] if known else []
        else:
            found = [file] if known and query["corpus"] == "Fables" else []
        return json.dumps({"corpora": found}).encode()

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.zip, server.zip_url = archive(), f"{server.url}/v1/moses/en-fi.txt.zip"
        monkeypatch.setenv("OPUS_API_URL", f"{server.url}/opusapi/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_corpus_comes_in_the_direction_asked_for(server):
    assert read_corpus(["opus:Fables"], ("fi", "en"))[1] == ("Satoi vettä.", "It rained.")
    assert read_corpus(["opus:Fables"], ("en", "fi"))[1] == ("It rained.", "Satoi vettä.")


def test_a_misspelt_name_gets_the_nearest_one(server):
    with pytest.raises(InputError, match=r"no corpus 'fables' for fi-en; it has Fables$"):
        read_corpus(["opus:fables"], ("fi", "en"))


def test_a_cut_download_is_refused(server):
    server.zip = server.zip[:-40]
    with pytest.raises(InputError, match="could not download Fables"):
        read_corpus(["opus:Fables"], ("fi", "en"))


def test_too_large_a_download_is_refused(server, monkeypatch):
    monkeypatch.setattr(opus, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="larger than 100 bytes"):
        read_corpus(["opus:Fables"], ("fi", "en"))


def test_the_api_cannot_point_at_a_local_file(server, tmp_path):
    (tmp_path / "local.zip").write_bytes(archive())
    server.zip_url = (tmp_path / "local.zip").as_uri()
    with pytest.raises(InputError, match="not a web address"):
        read_corpus(["opus:Fables"], ("fi", "en"))


def test_another_kind_of_server_is_named(server, monkeypatch):
    monkeypatch.setenv("OPUS_API_URL", f"{server.url}/elsewhere/")
    with pytest.raises(InputError, match="did not answer as the OPUS API"):
        read_corpus(["opus:Fables"], ("fi", "en"))
