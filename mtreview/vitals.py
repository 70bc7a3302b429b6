"""`python -m mtreview.vitals PART`: whether this container's own process works.

/healthz speaks for the whole site, where one live worker hides a dead one on the same queue. This
loads neither Django nor the engine, so a check costs little more than Python's start.
"""

import json
import os
import sys
import time
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from translation.moses.client import DecoderUnavailable, probe

FILE_VARIABLE = "MTREVIEW_ALIVE_FILE"
SILENCE_SECONDS = 60
WEB_TIMEOUT = 15


def touch() -> None:
    Path(os.environ[FILE_VARIABLE]).touch()


def pulse() -> str | None:
    silence = time.time() - Path(os.environ[FILE_VARIABLE]).stat().st_mtime
    return f"no sign of life for {silence:.0f} s" if silence > SILENCE_SECONDS else None


def web(port: str) -> str | None:
    """Check that the web server answers and reaches the database, which is all volunteers need."""
    with closing(HTTPConnection("127.0.0.1", int(port), timeout=WEB_TIMEOUT)) as server:
        server.request("GET", "/healthz")
        down = json.load(server.getresponse())["down"]
    return "the database is down" if "database" in down else None


def main(arguments: list[str]) -> str | None:
    """Run the named check, and return what is wrong, if anything."""
    try:
        match arguments:
            case ["pulse"]:
                return pulse()
            case ["web", port]:
                return web(port)
            case ["decoder", port]:
                probe(f"http://127.0.0.1:{port}/RPC2")
                return None
    except (OSError, ValueError, HTTPException, DecoderUnavailable) as error:
        return str(error)
    return "usage: python -m mtreview.vitals pulse | web PORT | decoder PORT"


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
