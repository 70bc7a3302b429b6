import http.client
import json
import shutil
import socket
import xmlrpc.client
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from tests.engine.toy import LANGS, MTREVIEW, mtreview
from tests.moses.servers import serving
from translation.engine.adaptation.adapt import adapt
from translation.engine.examples import Example
from translation.moses.client import DecoderFault, DecoderUnavailable, call, probe, version_url
from translation.moses.translator import connect


@pytest.fixture(scope="module")
def models(toy_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("versions")
    shutil.copytree(toy_model, folder / "v1")
    return folder


@pytest.fixture(scope="module")
def url(toy_export, models):
    with serving(*MTREVIEW, "moses", "-f", toy_export / "moses.ini", "--models", models) as address:
        yield address


def translate(url, text="kissa nukkuu .", **options):
    request = {name.replace("_", "-"): value for name, value in options.items()}
    return xmlrpc.client.ServerProxy(url).translate({"text": text, **request})


def test_the_reply_is_text_that_ends_in_a_space(url):
    assert translate(url) == {"text": "the cat sleeps . "}
    assert translate(url, "") == {"text": ""}


@pytest.mark.parametrize("yes", ["true", True])
def test_alignments_come_in_the_shapes_of_moses(url, yes):
    reply = translate(url, "kalaa xyz", align=yes, word_align=yes)
    assert reply["text"] == "fish |0-0| xyz |1-1| "
    spans = [
        [span[key] for key in ("src-start", "src-end", "tgt-start", "tgt-end")]
        for span in reply["align"]
    ]
    assert spans == [[-1] * 4, [0] * 4, [1] * 4]
    assert reply["word-align"] == [{"source-word": i, "target-word": i} for i in (0, 1)]


def test_the_n_best_list_is_distinct_and_best_first_with_its_scores(url):
    reply = translate(url, nbest=3, nbest_distinct="true", add_score_breakdown="true")
    best = reply["nbest"][0]
    assert best["hyp"] == reply["text"]
    assert len({item["hyp"] for item in reply["nbest"]}) == 3
    assert sorted(reply["nbest"], key=lambda item: -item["totalScore"]) == reply["nbest"]
    assert best["scores"]["WordPenalty0"] == [[-4.0], {}]
    assert " WordPenalty0= -4 " in best["fvals"]


@pytest.mark.parametrize(
    "text", ["a | b", "a|b", "<s> </s> <unk> |||", '<np x="y">z</np>', "[ 🎉 ]"]
)
def test_reserved_characters_are_words_like_any_other(url, text):
    assert sorted(translate(url, text)["text"].split()) == sorted(text.split())


def test_a_sentence_at_the_limit_is_translated_and_one_past_it_is_refused(url):
    assert translate(url, "x " * 250)["text"] == "x " * 250
    with pytest.raises(xmlrpc.client.Fault, match="251 tokens, and the limit is 250"):
        translate(url, "x " * 251)


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("translate", [{}], "Missing source text"),
        ("translate", [], "Missing source text"),
        ("translate", [{"text": 5}], "Missing source text"),
        ("translate", [{"text": "a", "nbest": -1}], "nbest must be"),
        ("translate", [{"text": "a", "nbest": "many"}], "nbest must be"),
        ("translate", [{"text": "a", "sg": "true"}], "sg is not supported"),
        ("translate", [{"text": "a" * 300_000}], "larger than"),
        ("updater", [], "not defined"),
    ],
)
def test_a_bad_request_gets_a_fault_and_the_service_lives(url, method, arguments, message):
    with pytest.raises(DecoderFault, match=message):
        call(url, method, *arguments)
    assert translate(url)["text"]


@pytest.mark.parametrize("body", [b"", b"\xff\x00", b"<a>", b"<methodCall><params><int>x</int>"])
def test_a_body_that_is_no_xml_rpc_gets_a_fault(url, body):
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    connection.request("POST", "/RPC2", body)
    with pytest.raises(xmlrpc.client.Fault, match="not XML-RPC"):
        xmlrpc.client.loads(connection.getresponse().read())


@pytest.mark.parametrize("name", ["missing", "..", "*", "../v1"])
def test_only_the_folders_of_models_are_served(url, name):
    with pytest.raises(DecoderUnavailable, match="404"):
        call(version_url(url, name), "translate", {"text": "a"})


def test_a_new_version_serves_beside_the_old_one_and_no_request_is_dropped(url, models):
    sentence, old = "Kissa syö perunaa.", connect(url, LANGS, models / "v1")
    with ThreadPoolExecutor(8) as clients:
        replies = clients.map(old.translate, [sentence] * 200)
        adapt(models / "v1", [Example("Koira syö perunaa.", "The dog eats potato.")], models / "v2")
        assert connect(url, LANGS, models / "v2").translate(sentence)[:2] == (
            "The cat eats potato.",
            [],
        )
        assert [reply[:2] for reply in replies] == [("The cat eats perunaa.", [(13, 20)])] * 200
    assert probe(url).versions


def test_text_of_any_length_is_translated_whole(url, models):
    text = connect(url, LANGS, models / "v1").translate("Lintu laulaa. " * 200).text
    assert text.lower().split().count("bird") == 200


def test_a_damaged_model_is_unavailable_and_not_the_sentences_fault(url, models):
    broken = shutil.copytree(models / "v1", models / "broken")
    (broken / "baseline/lm/arcs.npy").write_bytes(b"")
    with pytest.raises(DecoderUnavailable, match="503"):
        connect(url, LANGS, broken).translate("Kissa.")


def test_the_service_listens_on_one_loopback_address_and_names_a_taken_port(url, models):
    port = urlsplit(url).port
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.2", port), timeout=5)
    done = mtreview("moses", "--server", "--server-port", port, "--models", models)
    assert f"Cannot listen on 127.0.0.1:{port}" in done.stderr


def test_a_word_is_looked_up_in_the_models_own_lexicon(url, models):
    translator = connect(url, LANGS, models / "v1")
    assert translator.look_up("Kalaa")[0] == "fish"
    assert translator.look_up("perunaa") == translator.look_up(" ") == []


def test_the_reference_sentences_keep_what_they_must(shared, url, models, demo_model):
    translator = connect(url, LANGS, shutil.copytree(demo_model, models / "demo"))
    for row in map(json.loads, (shared / "inputs/sentences.jsonl").read_bytes().splitlines()):
        text = translator.translate(row["text"]).text
        assert text
        assert [part for part in row.get("keeps", ()) if part not in text] == []
