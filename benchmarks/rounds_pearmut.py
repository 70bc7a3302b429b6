"""Pearmut 1.1.6 with a shared pool that is 90% done, for benchmarks/rounds.py."""

import json
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from typing import Any

CAMPAIGN, DONE = "news", 0.9
ITEM = {
    "src": "Valtuusto kokoontui tiistaina illalla.",
    "tgt": {"a": "The council met on Tuesday."},
}
ANSWER = {"annotation": [{"a": {"score": 60, "error_spans": []}}]}


@contextmanager
def serving(program: str, size: int, accounts: int) -> Iterator[tuple[Callable[[], None], int]]:
    """A function that submits an item and gets the next, and the server's process."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise SystemExit(
            "Pearmut listens on every interface, so it is only started where loopback is the only "
            "one. docs/rounds-benchmark.md has the command."
        )
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {"PEARMUT_ROOT": folder}
        users = _fill(program, Path(folder), env, size, accounts)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = [program, "run", "--port", str(port)]
        with subprocess.Popen(command, env=env, cwd=folder, stdout=subprocess.DEVNULL) as server:
            try:
                yield _annotator(server, port, users), server.pid
            finally:
                server.terminate()


def _fill(program: str, folder: Path, env: dict[str, str], size: int, accounts: int) -> list[str]:
    """Its own command adds the campaign. The finished work goes into its files, as it writes it."""
    info = {"assignment": "single-stream", "protocol": "DA", "users": accounts}
    campaign = {"campaign_id": CAMPAIGN, "info": info, "data": [[ITEM]] * size}
    (folder / "campaign.json").write_text(json.dumps(campaign))
    add = [program, "add", "campaign.json"]
    subprocess.run(add, env=env, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    progress_file = folder / "data" / "progress" / f"{CAMPAIGN}.json"
    progress = json.loads(progress_file.read_text())
    users = list(progress)
    authors = [users[item % accounts] for item in range(int(size * DONE))]
    for user, state in progress.items():
        states = ["completed" if author == user else "completed_foreign" for author in authors]
        state["progress"][: len(authors)] = states
    progress_file.write_text(json.dumps(progress))
    log = folder / "data" / "annotations" / f"{CAMPAIGN}.jsonl"
    log.parent.mkdir(exist_ok=True)
    rows = (ANSWER | {"user_id": user, "item_i": item} for item, user in enumerate(authors))
    log.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return users


def _annotator(server: subprocess.Popen[bytes], port: int, users: list[str]) -> Callable[[], None]:
    def call(path: str, user: str, **fields: object) -> Any:
        body = json.dumps({"campaign_id": CAMPAIGN, "user_id": user, **fields})
        with closing(HTTPConnection("127.0.0.1", port)) as web:
            web.request("POST", path, body, {"Content-Type": "application/json"})
            response = web.getresponse()
            if response.status != 200:
                raise SystemExit(f"Pearmut says {response.read()!r}")
            return json.load(response)

    def do_item() -> None:
        nonlocal item
        user = next(turns)
        call("/log-response", user, item_i=item, payload=ANSWER)
        item = call("/get-next-item", user)["info"]["item_i"]

    turns = cycle(users)
    while server.poll() is None:
        try:
            item = call("/get-next-item", users[0])["info"]["item_i"]
        except ConnectionRefusedError:
            time.sleep(0.2)
        else:
            return do_item
    raise SystemExit("Pearmut did not start.")
