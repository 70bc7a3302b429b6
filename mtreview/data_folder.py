"""The folder that holds a site's state: database, models, task queue and secret key."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def location() -> Path:
    return Path(os.environ.get("MTREVIEW_DATA") or "mtreview-data").expanduser().resolve()


def create() -> None:
    """Make whatever is missing. Several processes may do this at once."""
    root = location()
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in ("models", "queue"):
        (root / name).mkdir(exist_ok=True)
    if not secret_key():
        # Linking a finished file means that nobody reads half a key, and the first writer wins.
        with tempfile.NamedTemporaryFile("w", dir=root) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())  # or a power cut could leave an empty key for good
            os.link(draft.name, root / "secret-key")


def secret_key() -> str:
    """Return the generated key, or before `create` has run "", which Django will not sign with."""
    path = location() / "secret-key"
    return path.read_text().strip() if path.exists() else ""
