"""What `mtreview moses` does with its flags."""

import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from translation.engine.decoder.decoder import Decoder, Search
from translation.engine.model import Cascade, warm_up
from translation.engine.neural.requirements import has_gpu, installed
from translation.engine.parallel import cores, map_lines, streamed_batches
from translation.engine.text.escaping import tokens_of
from translation.errors import InputError
from translation.moses.compiled import load_features
from translation.moses.flags import Flags, usage
from translation.moses.ini import read_ini
from translation.moses.output import best_line, nbest_lines, weight_lines

Progress = Callable[[str], None]


def run(arguments: Sequence[str], progress: Progress) -> None:
    flags = Flags(arguments)
    if flags.switch("help") or not arguments:
        sys.stdout.write(usage())
        return
    path = flags.path("config")
    if path is None and not (flags.switch("server") and flags.path("models")):
        raise InputError("Name a configuration with -f moses.ini.")
    configuration = read_ini(path) if path else None
    flags.add_defaults(configuration.flags if configuration else {})
    if flags.number("verbose", 1, 0, 9) == 0:
        progress = lambda message: None  # noqa: E731
    if configuration and flags.switch("show-weights"):
        sys.stdout.write(weight_lines(configuration.features))
        return
    # Where a moses.ini sets no distortion limit, Moses has none.
    search = flags.search(Search(distortion_limit=-1))
    cascade = Cascade([load_features(configuration, progress)], search) if configuration else None
    if cascade is None or flags.switch("server"):
        _serve(cascade, flags, progress)
    else:
        _translate_lines(cascade.decoders[0], flags, progress)


def _serve(default: Cascade | None, flags: Flags, progress: Progress) -> None:
    from translation.moses.server import serve
    from translation.moses.service import Service

    service = Service(default, flags.path("models"), flags.search(Search()), flags.style())
    host, port = (
        flags.text("server-host") or "127.0.0.1",
        flags.number("server-port", 8080, 0, 65535),
    )
    warm_up(default)
    # Processes share a mapped model, but each would put a copy of its own on a GPU.
    serve(service, host, port, flags.threads(1 if installed() and has_gpu() else cores()), progress)


def _translate_lines(decoder: Decoder, flags: Flags, progress: Progress) -> None:
    style, verbose = flags.style(), flags.number("verbose", 1, 0, 9) > 1
    nbest_path, count, distinct = flags.nbest() or ("", 1, False)

    def translate(number: int, line: str) -> tuple[str, str]:
        results = decoder.decode(tokens_of(line), count, distinct)
        best = best_line(results, style)
        if verbose:
            progress(f"Line {number}: {best}[total={results.score():.3f}]")
        listed = nbest_lines(number, results, decoder.features, style) if nbest_path else ""
        return best + "\n", listed

    with ExitStack() as files:
        path = flags.path("input-file")
        source = files.enter_context(path.open("rb")) if path else sys.stdin.buffer
        to_file = nbest_path not in {"", "-"}
        lists = files.enter_context(Path(nbest_path).open("wb")) if to_file else sys.stdout.buffer
        decoder.decode(["."])  # loads the kernels once, before any worker is forked
        started, lines = time.perf_counter(), 0
        for batch in map_lines(translate, streamed_batches(source), flags.threads(1)):
            if nbest_path != "-":
                sys.stdout.buffer.write("".join(best for best, _ in batch).encode())
            lists.write("".join(listed for _, listed in batch).encode())
            sys.stdout.buffer.flush()
            lists.flush()
            lines += len(batch)
        progress(f"Translated {lines:,} lines in {time.perf_counter() - started:.3f} s")
