from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command

from translation.errors import InputError
from translation.formats import synthetic
from translation.formats.corpus import read_corpus
from translation.formats.entries import Reading
from translation.formats.synthetic import Pair, Synthesiser, Tally
from translation.management.commands import synthesise

LANGS, REVERSE = ("fi", "en"), ("en", "fi")
FI = "Kaupunginvaltuusto päätti maanantaina, että uusi kirjasto rakennetaan vanhan torin laidalle."
EN = "The city council decided on Monday that the new library will be built beside the old market."


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("a" * 78 + ".", synthetic.LENGTH),
        ("a" * 79 + ".", ""),
        ("a" * 799 + "?", ""),
        ("a" * 800 + ".", synthetic.LENGTH),
        (f"”{FI}”", ""),
        (FI[:-1], synthetic.PUNCTUATION),
        (FI[:-1] + ":", synthetic.PUNCTUATION),
        ("a" * 70 + "1" * 29 + ".", ""),
        ("a" * 69 + "1" * 30 + ".", synthetic.LETTERS),
        ("हिन्दी " * 15 + "।", ""),
    ],
)
def test_which_sentences_are_worth_translating(sentence, reason):
    assert synthetic.objection(sentence) == reason


def test_agreement_is_the_share_of_the_longer_translations_words():
    assert synthetic.agreement("The cat, the dog.", "the CAT") == 50
    assert synthetic.agreement("猫在睡觉", "猫在吃饭") == 50
    assert synthetic.agreement("", "") == 0


@pytest.mark.parametrize(
    ("system", "second", "back", "outcome"),
    [
        (EN, EN, FI, Pair(FI, EN, "target", 100, 100)),
        (EN, "The council met.", FI, synthetic.DISAGREEMENT),
        (EN, EN, "Kirjasto on kiinni.", synthetic.ROUND_TRIP),
        (FI.upper(), FI, FI, synthetic.UNTRANSLATED),
        ("", "", FI, synthetic.UNTRANSLATED),
    ],
)
def test_a_pair_has_to_pass_every_system(system, second, back, outcome):
    machines = {FI: system}.get, {FI: second}.get, {EN: back}.get
    assert Synthesiser("target", *machines).pair(FI) == outcome


def test_each_filter_is_counted():
    tally = Tally()
    suitable = tally.suitable([FI, FI.upper(), "Lyhyt.", "Toinen.", EN])
    assert len(list(tally.passed(map(Synthesiser("target", lambda _: EN).pair, suitable)))) == 1
    assert str(tally) == (
        "Made 1 synthetic pairs from 5 sentences. Removed 2 not 80 to 800 characters long. "
        "Removed 1 repeated. Removed 1 not translated."
    )


@pytest.mark.parametrize(
    ("systems", "message"),
    [
        ((("a", ("de", "en")), None, None), "a translates de-en, not fi-en"),
        ((("a", REVERSE), ("b", LANGS), None), "b translates fi-en, not en-fi"),
        ((("a", LANGS), None, ("b", LANGS)), "b translates fi-en, not en-fi"),
        ((("a", LANGS), ("a", LANGS), None), "agrees with itself"),
    ],
)
def test_systems_have_to_fit_together(systems, message):
    with pytest.raises(InputError, match=message):
        synthetic.machine_side(LANGS, *systems)


@pytest.fixture
def made(tmp_path, monkeypatch):
    """Runs the command with stand-ins for models, which are named after their languages."""

    def manifest(folder):
        return SimpleNamespace(langs=tuple(folder.name.split("-")))

    monkeypatch.setattr(synthesise, "read_manifest", manifest)
    engine = {"translator": lambda folder: SimpleNamespace(forks=False)}
    monkeypatch.setattr(synthesise, "engine_of", lambda folder: engine)
    monkeypatch.setattr(synthesise, "_machine", lambda translator: {FI: EN, EN: FI}.get)

    def made(text, *options):
        (tmp_path / "text.txt").write_text(text)
        out = f"{tmp_path}/pairs.tsv"
        call_command("synthesise", tmp_path / "text.txt", "--langs=fi-en", "--out", out, *options)
        return out

    return made


@pytest.mark.parametrize(
    ("text", "model", "back"), [(FI, "fi-en", "en-fi"), (EN, "en-fi", "fi-en")]
)
def test_text_in_either_language_gives_pairs_the_right_way_round(made, text, model, back):
    out = made(text, "--model", model, "--back", back)
    assert read_corpus([out], LANGS, synthetic=True) == [(FI, EN)]


def test_the_file_never_passes_for_human_work(made, tmp_path):
    out = made(FI, "--model=fi-en")
    for read in (
        lambda: read_corpus([out], LANGS),
        lambda: list(Reading(out, LANGS)),
        lambda: list(Reading(out, REVERSE, layout="running")),
        lambda: list(Reading(out, LANGS, tmp_path / "text.txt")),
    ):
        with pytest.raises(InputError, match="line 2: this pair is marked as synthetic"):
            read()


def test_a_column_that_says_no_marks_nothing(pairs):
    assert pairs("a.csv", "fi,en,Synthetic\nHei,Hi,FALSE\nMoi,Bye,\n") == [
        ("Hei", "Hi"),
        ("Moi", "Bye"),
    ]


@pytest.mark.parametrize("mark", ["true", "1", '"target"'])
def test_json_can_be_marked_too(pairs, mark):
    with pytest.raises(InputError, match="marked as synthetic"):
        pairs("a.jsonl", f'{{"fi": "Hei", "en": "Hi", "synthetic": {mark}}}')


def test_no_pairs_is_an_error_that_says_why_and_writes_nothing(made, tmp_path):
    with pytest.raises(CommandError, match="Removed 1 not 80 to 800"):
        made("Lyhyt.", "--model=fi-en")
    assert not (tmp_path / "pairs.tsv").exists()
