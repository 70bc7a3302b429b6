"""The decoder service as a WSGI application: /RPC2, and /<version>/RPC2 for model folders."""

import logging
import re
import xmlrpc.client
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from translation.engine.decoder.decoder import Search
from translation.engine.model import Cascade
from translation.engine.registry import engine_of
from translation.engine.storage.checksums import verify
from translation.engine.storage.manifest import FILE_NAME
from translation.errors import InputError
from translation.moses.client import DAMAGED_MODEL, NO_SUCH_MODEL, VERSIONS_METHOD
from translation.moses.output import Style
from translation.moses.protocol import Responder, translate

MAX_BODY = 256 * 1024  # bytes
_OPEN_MODELS = 128
_PATH = re.compile(r"(?:/(\w[\w.-]{0,200}))?/RPC2")
# The fault codes of xmlrpc-c, which Moses's server is built on.
_INTERNAL, _PARSE, _NO_SUCH_METHOD, _LIMIT = -500, -503, -506, -509

logger = logging.getLogger(__name__)


class Service:
    def __init__(
        self,
        default: Cascade | None,
        models: Path | None,
        search: Search,
        style: Style,
    ) -> None:
        self._default = partial(translate, default, style) if default else None
        self._models, self._search, self._style = models, search, style
        # By folder and by the stamp of its files, which may have been put back from a backup.
        self._open: dict[tuple[Path, int], Responder] = {}

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        status, kind, body = self._respond(environ)
        payload = body.encode()
        headers = [
            ("Content-Type", f"{kind}; charset=utf-8"),
            ("Content-Length", str(len(payload))),
        ]
        start_response(status, headers)
        return [payload]

    def _respond(self, environ: WSGIEnvironment) -> tuple[str, str, str]:
        path = _PATH.fullmatch(environ["PATH_INFO"].encode("latin-1").decode(errors="replace"))
        if not path or (path[1] and path[1] not in self._versions(path[1])):
            return (
                NO_SUCH_MODEL if path else "404 Not Found",
                "text/plain",
                "No model is served at this path.\n",
            )
        if environ["REQUEST_METHOD"] != "POST":
            return "405 Method Not Allowed", "text/plain", "Send XML-RPC requests by POST.\n"
        try:
            decoder = self._decoder(path[1])
        except (InputError, OSError) as error:
            # No fault, as the input is not to blame: callers should try again later.
            logger.error("%s", error)
            return DAMAGED_MODEL, "text/plain", "See the decoder's log.\n"
        try:
            reply: Any = (self._call(decoder, environ["wsgi.input"].read(MAX_BODY + 1)),)
        except xmlrpc.client.Fault as fault:
            reply = fault
        except InputError as error:
            reply = xmlrpc.client.Fault(_PARSE, str(error))
        except Exception:
            logger.exception("A request failed")
            reply = xmlrpc.client.Fault(_INTERNAL, "The decoder failed on this request.")
        return "200 OK", "text/xml", xmlrpc.client.dumps(reply, methodresponse=True)

    def _versions(self, pattern: str = "[!.]*") -> list[str]:
        manifests = self._models.glob(f"{pattern}/{FILE_NAME}") if self._models else ()
        return sorted(manifest.parent.name for manifest in manifests)

    def _decoder(self, version: str | None) -> Responder | None:
        if version is None or self._models is None:
            return self._default
        folder = self._models / version
        key = folder, verify(folder)  # every time, since a mapped file changes under its reader
        if (responder := self._open.get(key)) is None:
            responder = engine_of(folder)["responder"](folder, self._search, self._style)
            # A deleted model keeps its disk space for as long as it is mapped.
            others = [item for item in list(self._open.items()) if item[0][0] != folder]
            live = [item for item in others if item[0][0].exists()]
            self._open = dict([*live[1 - _OPEN_MODELS :], (key, responder)])
        return responder

    def _call(self, decoder: Responder | None, body: bytes) -> Any:
        if len(body) > MAX_BODY:
            raise xmlrpc.client.Fault(_LIMIT, f"The request is larger than {MAX_BODY:,} bytes.")
        try:
            arguments, method = xmlrpc.client.loads(body)
        except Exception as error:  # the parser raises half a dozen kinds
            raise InputError(f"The request is not XML-RPC ({type(error).__name__}).") from error
        named = [VERSIONS_METHOD] if self._models else []
        if method == "system.listMethods":
            return [*named, "system.listMethods", "translate"]
        if method in named:
            return self._versions()
        if method != "translate":
            raise xmlrpc.client.Fault(_NO_SUCH_METHOD, f"Method {method!r} is not defined.")
        if decoder is None:
            raise InputError("This service has no default model. Name one: /<version>/RPC2.")
        return decoder(arguments[0] if len(arguments) == 1 else None)
