"""kombu's filesystem transport, with messages that appear whole.

kombu creates a message's file and then fills it. A worker that polls in between reads an empty
file and dies of the JSON error. It also reads a message by moving it to the temporary folder, which
may be full, or on another file system, where two workers can both move it.
"""

import time
import uuid
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem, virtual
from kombu.utils.json import dumps, loads


class Channel(filesystem.Channel):
    # Only remote control needs fanout. Without it, exchanges need no files, and no race for them.
    supports_fanout = False
    get_table = virtual.Channel.get_table  # type: ignore[assignment]

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        draft = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}.draft")
        try:
            draft.write_text(dumps(payload))
            draft.rename(draft.with_suffix(f".{queue}.msg"))
        finally:
            draft.unlink(missing_ok=True)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for message in sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg")):
            # Another worker was quicker, or a power cut has left the file empty.
            with suppress(FileNotFoundError, ValueError):
                payload = message.read_bytes()
                message.unlink()
                return loads(payload)
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel
