import json
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from translation.engine.corpus import Text
from translation.engine.text.casing_statistics import learn_casing
from translation.engine.text.detokeniser import detokenise
from translation.engine.text.escaping import escape, unescape
from translation.engine.text.normalise import normalise
from translation.engine.text.pipeline import LONGEST_REQUEST, Decoded, Pipeline
from translation.engine.text.tokeniser import Tokeniser

tokeniser = cache(Tokeniser)
awkward_text = st.text(st.sampled_from("aAä1 .,'\"”(|)&;<@/-%$日。\u200d") | st.characters())


def copy(tokens):
    return Decoded(list(tokens), range(len(tokens)))


@pytest.mark.parametrize(
    ("lang", "text", "tokens"),
    [
        ("fi", "YK:n kokous alkaa 9:15.", "YK:n kokous alkaa 9:15 ."),
        ("fi", "Kasvu oli 2,4 % (esim. vienti).", "Kasvu oli 2,4 % ( esim. vienti ) ."),
        (
            "fi",
            "”Ei käy”, sanoi rei’ittäjä 3. päivänä.",
            "” Ei käy ” , sanoi rei’ittäjä 3. päivänä .",
        ),
        (
            "fi",
            "Katso http://example.com/x?y=1, kiitos.",
            "Katso http://example.com/x?y=1 , kiitos .",
        ),
        ("fi", "Merkki &lt; on [vain] <b>tekstiä</b>.", "Merkki &lt; on [ vain ] <b>tekstiä</b> ."),
        ("en", "Mr. Smith doesn't pay $5 or 10%...", "Mr. Smith doesn 't pay $ 5 or 10 % ..."),
        (
            "en",
            "The U.S. teams' coach and/or ‘boss’.",
            "The U.S. teams ' coach and @/@ or ‘ boss ’ .",
        ),
        ("en", 'It ends here," he said.', 'It ends here , " he said .'),
        ("de", "„Nein“, sagte sie.", "„ Nein “ , sagte sie ."),
        ("fr", "« Qu’il vienne ! » coûte 3 €.", "« Qu’ il vienne ! » coûte 3 € ."),
        ("es", "¿Qué tal?", "¿ Qué tal ?"),
        ("zh", "我用Linux。", "我 用 Linux 。"),
    ],
)
def test_tokenising_splits_as_expected_and_can_be_undone(lang, text, tokens):
    assert tokeniser(lang)(text) == tokens.split()
    if lang != "zh":  # a space between scripts is a matter of taste
        assert detokenise(tokens.split(), lang)[0] == text


def test_the_reference_sentences_are_stored_and_survive_tokenising(shared):
    rows = [
        json.loads(line) for line in (shared / "inputs/sentences.jsonl").read_bytes().splitlines()
    ]
    stored = [row.get("stored", row["text"]) for row in rows]
    assert [normalise(row["text"]) for row in rows] == stored
    for row, text in zip(rows, stored, strict=True):
        assert detokenise(tokeniser(row["lang"])(text), row["lang"])[0] == text


@given(awkward_text, st.sampled_from(["fi", "en", "fr", "ja"]))
def test_tokenising_loses_nothing_but_spaces(text, lang):
    text = normalise(text)
    tokens = tokeniser(lang)(text)
    assert all(token.split() == [token] for token in tokens)
    assert detokenise(tokens, lang)[0].replace(" ", "") == text.replace(" ", "")


@given(awkward_text)
def test_normalised_text_is_one_stable_line_and_escapes_can_be_undone(text):
    text = normalise(text)
    assert normalise(text) == text
    assert len(text.splitlines()) <= 1
    assert unescape(escape(text)) == text
    assert not set(escape(text)) & set("|<>[]")


def test_case_and_quotation_marks_are_restored_as_the_corpus_writes_them():
    corpus = [
        "We saw the new bridge in New York.",
        "They left New York for a new home, and it’s new.",
        "NATO said “no” to a new plan.",
        "A Title With The Bridge",
    ]
    casing = learn_casing(Text.of(map(tokeniser("en"), corpus)))
    tokens = ['"', "the", "new", "bridge", "'s", "in", "new", "york", '"', ".", "so", "nato"]
    text, _ = detokenise(casing.unfold(tokens, {}, capital=True), "en")
    assert text == "“The new bridge’s in New York”. So NATO"


def test_copied_words_keep_their_spelling_and_only_words_count_as_unknown():
    text = "iPhone maksaa 12 € osoitteessa https://Example.org/A."
    output = Pipeline.for_moses(("fi", "en")).translate(text, copy)
    assert output.text == text
    assert [text[start:end] for start, end in output.unknown] == ["iPhone", "maksaa", "osoitteessa"]


@pytest.mark.parametrize("sentence", ["Yksi kaksi kolme.", "yksi, kaksi", "yksi"])
def test_long_text_goes_to_the_decoder_in_parts_and_nothing_is_dropped(sentence):
    text, requests = " ".join([sentence] * 300), []

    def decode(tokens):
        requests.append(tokens)
        return copy(tokens)

    assert Pipeline.for_moses(("fi", "en")).translate(text, decode).text == text
    assert max(map(len, requests)) <= LONGEST_REQUEST
    assert "." not in sentence or all(request[-1] == "." for request in requests)


def test_colour_codes_from_a_terminal_are_removed_whole():
    assert normalise("\x1b[1;32mTalo\x1b[0m [32m") == "Talo [32m"
