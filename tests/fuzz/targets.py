"""The parsers that we wrote, each as a function of bytes that may raise only InputError."""

import io
import xmlrpc.client
from contextlib import suppress

from translation.engine.decoder.decoder import Decoder, Search
from translation.engine.decoder.features import Feature, Kind
from translation.engine.lm.automaton import LanguageModel
from translation.engine.model import Cascade
from translation.errors import InputError
from translation.formats.entries import Reading
from translation.moses.arpa import read_arpa
from translation.moses.flags import Flags
from translation.moses.ini import read_ini
from translation.moses.output import Style, nbest_lines
from translation.moses.service import Service
from translation.moses.tables import read_phrase_table

_REQUEST = {"text": "a b c", "align": "true", "nbest": 3, "add-score-breakdown": True, "x": [1.5]}
SEEDS = {
    "ini": "[input-factors]\n0\n[mapping]\n0 T 0\n[distortion-limit]\n6\n[stack]\n50\n[feature]\n"
    "UnknownWordPenalty\nWordPenalty\nDistortion\nKENLM name=LM0 factor=0 path=arpa order=2\n"
    "PhraseDictionaryMemory name=TM0 num-features=2 path=table table-limit=20\n"
    "LexicalReordering num-features=6 type=wbe-msd-bidirectional-fe-allff path=reordering\n"
    "[weight]\nWordPenalty0= -1\nDistortion0= 0.3\nLM0= 0.5\nTM0= 0.2 0.2\n"
    "LexicalReordering0= 1 1 1 1 1 1\n",
    "table": "a ||| x ||| 0.5 1 ||| 0-0\na b ||| y x ||| 0.25 1e-3 ||| 0-1 1-0 ||| 2 2 1\n"
    "b ||| y ||| 1 1\n",
    "reordering": "a ||| x ||| 0.6 0.2 0.2 0.6 0.2 0.2\nb ||| y ||| 0.2 0.2 0.6 0.2 0.2 0.6\n",
    "arpa": "\\data\\\nngram 1=4\nngram 2=2\nngram 3=1\n\n\\1-grams:\n-1\t</s>\n0\t<s>\t-0.5\n"
    "-1\tx\t-0.3\n-1\ty\n\n\\2-grams:\n-0.2\t<s> x\t-0.1\n-0.4\tx y\n\n\\3-grams:\n-0.1\t<s> x y\n"
    "\n\\end\\\n",
    "sgml": '<srcset setid="t" srclang="any" trglang=en>\n<doc docid="d" sysid=\'ref\'>\n<p>\n'
    '<seg id="1">Yksi &amp; kaksi &#228;.</seg>\n<seg id=2>Kolme\n< neljä.</seg></p>\n</doc>\n'
    "</srcset>\n",
    "request": xmlrpc.client.dumps((_REQUEST,), "translate"),
}


class Targets:
    """Whatever a model's parser accepts is also decoded with, since kernels check no bounds."""

    def __init__(self, folder):
        self._folder = folder
        for name, text in SEEDS.items():
            (folder / name).write_text(text, encoding="utf-8")
        self._table = read_phrase_table(folder / "table", 2, folder / "reordering")
        self._lm = LanguageModel.of(read_arpa(folder / "arpa"))
        self._service = Service(
            Cascade([_features(self._table, self._lm)]), None, Search(), Style()
        )

    def feed(self, name, data):
        """Whether the parser took it."""
        path = self._folder / ("input.sgm" if name == "sgml" else "input")
        path.write_bytes(data)
        with suppress(InputError):
            getattr(self, name)(path)
            return True
        return False

    def ini(self, path):
        flags = Flags([])
        flags.add_defaults(read_ini(path).flags)
        flags.search(Search()), flags.style(), flags.nbest(), flags.threads(1)

    def table(self, path):
        _decode(read_phrase_table(path, 2, self._folder / "reordering"), self._lm)

    def reordering(self, path):
        _decode(read_phrase_table(self._folder / "table", 2, path), self._lm)

    def arpa(self, path):
        _decode(self._table, LanguageModel.of(read_arpa(path)))

    def sgml(self, path):
        assert all(entry.source for entry in Reading(str(path), ("fi", "en")))

    def request(self, path):
        body = io.BytesIO(path.read_bytes())
        environ = {"PATH_INFO": "/RPC2", "REQUEST_METHOD": "POST", "wsgi.input": body}
        (reply,) = self._service(environ, lambda status, headers: None)
        try:
            xmlrpc.client.loads(reply)
        except xmlrpc.client.Fault as fault:
            assert fault.faultCode != -500, "an internal error"
            raise InputError(fault.faultString) from fault


def _features(table, lm):
    return [
        Feature(Kind.REORDERING, "R", (0.3,) * 6),
        Feature(Kind.DISTORTION, "D", (0.3,)),
        Feature(Kind.LANGUAGE_MODEL, "L", (0.5,), lm),
        Feature(Kind.UNKNOWN_PENALTY, "U", (1.0,)),
        Feature(Kind.TABLE, "T", (0.2, 0.2), table),
    ]


def _decode(table, lm):
    features = _features(table, lm)
    results = Decoder(features).decode(["a", "b", "c", "a"], 3, distinct=True)
    assert nbest_lines(0, results, features, Style())
    for phrase in results.phrases():
        phrase.links()
