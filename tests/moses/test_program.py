"""`mtreview moses` and the files that it reads."""

import gzip
import subprocess

import pytest

from tests.engine.toy import MTREVIEW, mtreview
from translation.errors import InputError
from translation.moses.program import run

FILES = {
    "moses.ini": """# A model-written model.
[input-factors]
0
[mapping]
0 T 0
[distortion-limit]
6
[feature]
UnknownWordPenalty
WordPenalty
PhraseDictionaryMemory name=TM num-features=1 path=table input-factor=0 output-factor=0
Distortion
KENLM name=LM factor=0 path=lm order=2
[weight]
WordPenalty0= 0
TM= 1
Distortion0= 0.1
LM= 1
""",
    "table": """talo ||| house ||| 0.5 ||| 0-0
punainen ||| red ||| 1 ||| 0-0 ||| 1 1 1 ||| |||
talo ||| home ||| 0.25
""",
    "lm": """\\data\\
ngram 1=6
ngram 2=1

\\1-grams:
-1\t<unk>
-99\t<s>
-1\t</s>
-1\tred\t0
-1\thouse
-1\thome

\\2-grams:
-0.1\tred house

\\end\\
""",
}


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.fixture
def moses(folder, capfd):
    def output(text, *flags):
        (folder / "input").write_text(text)
        arguments = ["-f", folder / "moses.ini", "-i", folder / "input", *flags]
        run(list(map(str, arguments)), output.progress.append)
        return capfd.readouterr().out

    output.progress = []
    return output


def change(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("text", "flags", "expected"),
    [
        ("talo punainen\n\n", [], "red house \n\n"),
        ("talo punainen\n", ["-dl", 0], "house red \n"),
        ("talo punainen\n", ["--distortion-limit", -1, "-s", 5], "red house \n"),
        (
            "talo punainen\n",
            ["-search-algorithm", 1, "-cube-pruning-pop-limit", 400],
            "red house \n",
        ),
        ("talo punainen\n", ["-report-segmentation"], "red |1-1| house |0-0| \n"),
        ("talo\n", ["-output-hypo-score"], "-5.29832 house \n"),
        ("iso talo\n", ["-mark-unknown"], "UNKiso house \n"),
        ("iso talo\n", ["-drop-unknown"], "house \n"),
    ],
)
def test_flags_do_what_they_do_in_moses(moses, text, flags, expected):
    assert moses(text, *flags) == expected


def test_n_best_lists_go_to_a_file_with_each_features_value(moses, folder):
    assert moses("talo\n", "-n-best-list", folder / "nbest", 5, "distinct") == "house \n"
    assert (folder / "nbest").read_text().splitlines() == [
        "0 ||| house  ||| Distortion0= 0 LM= -4.60517 WordPenalty0= -1 TM= -0.693147 ||| -5.29832",
        "0 ||| home  ||| Distortion0= 0 LM= -4.60517 WordPenalty0= -1 TM= -1.38629 ||| -5.99146",
    ]


def test_weights_are_shown_as_moses_shows_them(moses):
    lines = [
        "Distortion0= 0.1",
        "LM= 1",
        "UnknownWordPenalty0 UNTUNEABLE",
        "WordPenalty0= 0",
        "TM= 1",
    ]
    assert moses("", "-show-weights").splitlines() == lines


def test_a_section_sets_a_flag_and_the_command_line_wins(moses, folder):
    change(folder / "moses.ini", "\n6\n", "\n0\n[mark-unknown]\n")
    assert moses("talo punainen x\n") == "house red UNKx \n"
    assert moses("talo punainen\n", "-dl", 6) == "red house \n"


def test_files_are_compiled_once_and_again_when_they_change(moses, folder):
    def compilations():
        return sum(message.startswith("Compiling") for message in moses.progress)

    assert (moses("talo\n"), moses("talo\n"), compilations()) == ("house \n", "house \n", 2)
    change(folder / "table", "0.25", "0.75")
    assert (moses("talo\n"), compilations()) == ("home \n", 3)


def test_gzipped_and_windows_files_read_the_same(moses, folder):
    for name, text in FILES.items():
        data = ("\ufeff" + text.replace("\n", "\r\n")).encode()
        (folder / name).write_bytes(data)
        if name != "moses.ini":
            (folder / name).rename(folder / f"{name}.gz").write_bytes(gzip.compress(data))
    assert moses("talo punainen\r\n") == "red house \n"


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        (
            "moses.ini",
            "PhraseDictionaryMemory",
            "PhraseDictionaryCompact",
            "Compact is not .* text table",
        ),
        ("moses.ini", "PhraseDictionaryMemory", "ProbingPT", "ProbingPT is not supported"),
        ("moses.ini", "KENLM", "IRSTLM", "IRSTLM is not .* ARPA"),
        ("moses.ini", "Distortion\n", "OpSequenceModel\n", "OpSequenceModel is not supported"),
        ("moses.ini", "[weight]", "[non-terminals]\nX\n[weight]", "non-terminals.* Hierarchical"),
        ("moses.ini", "[weight]", "[search-algorithm]\n3\n[weight]", "algorithm 3 is not"),
        ("moses.ini", "[weight]", "[xml-input]\nexclusive\n[weight]", "xml-input. is not"),
        ("moses.ini", "output-factor=0", "output-factor=0,1", "Factored"),
        ("moses.ini", "order=2", "oov-feature=1", "oov-feature=1 is not"),
        (
            "moses.ini",
            "Distortion\n",
            "LexicalReordering type=hier-mslr-bidirectional-fe\n",
            "hier-mslr",
        ),
        ("moses.ini", "0 T 0", "0 T 0\n0 G 0", "mapping.* alternative path: 0 T 0"),
        ("moses.ini", "TM= 1", "TM= 1 2", "TM needs 1 weights, and has 2"),
        ("moses.ini", "TM= 1", "TM= nan", "weight of TM"),
        ("moses.ini", "TM= 1", "TM= 1\nOther= 1", "Other, which is not in"),
        ("moses.ini", "path=table", "path=gone", "gone, which does not exist"),
        ("table", "0.25", "0.25 1", "Line 3 .* 2 scores"),
        ("table", "0.25", "x", "Line 3 .* not a number"),
        ("table", "0.25", "-1", "negative"),
        ("table", "0.5 ||| 0-0", "0.5 ||| 0-1", "Line 1 .* alignment"),
        ("table", "talo ||| home", "talo", "Line 3 .* is not"),
        ("table", "home", "home|NN", "factored word"),
        ("table", "talo ||| home", "[X][X] talo [X] ||| [X][X] home [X]", "hierarchical"),
        ("lm", "ngram 2=1", "ngram 2=2", "2-grams"),
        ("lm", "red house", "red car", "'car', which is no 1-gram"),
        ("lm", "\\data\\\nngram 1=6\nngram 2=1", "", "not a language model in ARPA"),
        ("lm", "\\data\\", "mmap lm http://kheafield.com/code format version 5\n\0", "binary"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(moses, folder, name, old, new, message):
    change(folder / name, old, new)
    with pytest.raises(InputError, match=message):
        moses("talo\n")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-mbr"], "-mbr is not supported"),
        (["-s", "many"], "-stack needs a whole number"),
        (["-n-best-list", "file"], "takes FILE N"),
        (["-mark-unknown", "extra"], "takes no value"),
    ],
)
def test_a_bad_flag_is_named(moses, flags, message):
    with pytest.raises(InputError, match=message):
        moses("talo\n", *flags)


def test_several_cores_keep_the_order_of_lines_and_v_0_is_silent(folder):
    text = "".join(f"talo {number}\n" for number in range(2000))
    done = mtreview("moses", "-f", "moses.ini", "-threads", 2, "-v", 0, stdin=text, cwd=folder)
    assert (done.stdout, done.stderr) == (text.replace("talo", "house").replace("\n", " \n"), "")


def test_a_pipe_gets_each_answer_before_it_sends_the_next_line(folder):
    command = [*MTREVIEW, "moses", "-f", folder / "moses.ini", "-threads", "2"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        for line, answer in (b"talo\n", b"house \n"), (b"punainen\n", b"red \n"):
            process.stdin.write(line)
            assert process.stdout.readline() == answer
