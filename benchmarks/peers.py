"""Real Moses and fast_align, where MOSES_BIN and FAST_ALIGN_BIN name their folders of programs."""

import gzip
import heapq
import os
import re
import shlex
from itertools import groupby
from pathlib import Path

from benchmarks.timing import run

MOSES = Path(os.environ["MOSES_BIN"]) if os.environ.get("MOSES_BIN") else None
FAST_ALIGN = Path(os.environ["FAST_ALIGN_BIN"]) if os.environ.get("FAST_ALIGN_BIN") else None
_KEPT_TRANSLATIONS = 100

_TOKENISE = """
tokenise() { "$scripts/tokenizer/tokenizer.perl" -q -l "$1" | "$scripts/tokenizer/lowercase.perl"; }
"""
_TRAIN = """
tokenise $f < "$corpus.$f" > all.$f & tokenise $e < "$corpus.$e" > all.$e; wait
"$scripts/training/clean-corpus-n.perl" all $f $e clean 1 80
"$bin/lmplz" -o 4 -S 10% -T . < all.$e > lm.arpa
"$bin/build_binary" lm.arpa lm.bin
paste clean.$f clean.$e | sed 's/\\t/ ||| /' > joined
"$aligner/fast_align" -i joined -d -o -v > forward
"$aligner/fast_align" -i joined -d -o -v -r > reverse
mkdir -p model
"$aligner/atools" -i forward -j reverse -c grow-diag-final-and > model/aligned.grow-diag-final-and
"$scripts/training/train-model.perl" -root-dir "$PWD" -corpus "$PWD/clean" -f $f -e $e \\
  -first-step 4 -alignment grow-diag-final-and -reordering msd-bidirectional-fe \\
  -lm "0:4:$PWD/lm.bin:8" -cores 2 -parallel
"""
_TRANSLATE = """
tokenise $f < "$text" | "$bin/moses2" -f moses2.ini -threads 2 -search-algorithm 1 \\
  -cube-pruning-pop-limit 400 | "$scripts/tokenizer/detokenizer.perl" -q -l $e
"""
_BINARISE = """
"$bin/build_binary" "$arpa" probing.lm
"$bin/processLexicalTableMin" -in "$reordering" -out reordering -T . -threads 2
"$bin/addLexROtoPT" pruned.gz reordering.minlexr | gzip -1 > joined.gz
"$bin/CreateProbingPT" --num-scores 4 --num-lex-scores 6 --log-prob --input-pt joined.gz \\
  --output-dir probing
"""


def _shell(script: str, folder: Path, **values: object) -> tuple[float, str]:
    assert MOSES
    values |= {"bin": MOSES, "scripts": MOSES.parent / "scripts", "aligner": FAST_ALIGN}
    settings = "".join(f"{name}={shlex.quote(str(value))}\n" for name, value in values.items())
    result = run(["bash", "-eo", "pipefail", "-c", settings + _TOKENISE + script], cwd=folder)
    return result.seconds, result.output


def train(corpus: Path, langs: tuple[str, str], folder: Path) -> float:
    """The usual Moses pipeline, from raw text. Leaves text files named as `export_model` does."""
    folder.mkdir()
    seconds, _ = _shell(_TRAIN, folder, corpus=corpus, f=langs[0], e=langs[1])
    ini = (folder / "model/moses.ini").read_text()
    (folder / "moses.ini").write_text(ini.replace("lm.bin", "lm.arpa"))
    return seconds


def translate(folder: Path, text: Path, langs: tuple[str, str]) -> list[str]:
    return _shell(_TRANSLATE, folder, text=text, f=langs[0], e=langs[1])[1].split("\n")[:-1]


def prepare_decoding(folder: Path) -> None:
    """Keep the 100 likeliest translations of each phrase, for moses2's fastest set-up.

    pruned.ini names that model as text files, and moses2.ini as a probing table.
    """
    ini = (folder / "moses.ini").read_text()
    paths = {
        kind: folder / re.findall(rf"^{kind} .*path=(\S+)", ini, re.MULTILINE)[0]
        for kind in ("PhraseDictionaryMemory", "LexicalReordering", "KENLM")
    }
    with (
        gzip.open(paths["PhraseDictionaryMemory"]) as full,
        gzip.open(folder / "pruned.gz", "wb", compresslevel=1) as pruned,
    ):
        for _, group in groupby(full, key=lambda line: line.partition(b" ||| ")[0]):
            best = heapq.nlargest(_KEPT_TRANSLATIONS, group, key=_direct_probability)
            pruned.write(b"".join(sorted(best)))
    ini = re.sub(r"(?m)^(PhraseDictionaryMemory .*path=)\S+", r"\1pruned.gz", ini)
    (folder / "pruned.ini").write_text(ini)
    if MOSES:
        _shell(_BINARISE, folder, arpa=paths["KENLM"], reordering=paths["LexicalReordering"])
        ini = ini.replace("PhraseDictionaryMemory", "ProbingPT").replace("pruned.gz", "probing")
        ini = re.sub(r"(?m)^(LexicalReordering .*)path=\S+", r"\1property-index=0", ini)
        ini = re.sub(r"(?m)^(KENLM .*path=)\S+", r"\1probing.lm", ini)
        (folder / "moses2.ini").write_text(ini)


def _direct_probability(line: bytes) -> float:
    return float(line.split(b" ||| ")[2].split()[2])
