import json

import pytest
from django.core.management import CommandError

from feedback.rounds import workflow
from tests.site.factories import add_translated, correct
from translation.formats.corpus import read_corpus
from translation.models import Sentence
from translation.projects import curation


@pytest.fixture
def reviews(project, volunteer):
    add_translated(project, 4)
    return [correct(project, volunteer, f"Right {n}.", accuracy=n) for n in (1, 2, 3)]


@pytest.fixture
def export(command, tmp_path):
    def export(format, *more):
        out = ("--out", tmp_path / "out")
        return command("export_corpus", "--project", "news", "--format", format, *out, *more)

    return export


def test_text_is_a_corpus_of_the_finished_reviews(reviews, export, tmp_path):
    assert export("text").startswith("Wrote 3 of 3 corrections")
    assert read_corpus([str(tmp_path / "out")], ("fi", "en")) == [
        (f"Lähde 0000{n}.", f"Right {n}.") for n in (1, 2, 3)
    ]


def test_json_lines_carry_ratings_and_times_but_no_names(reviews, export, tmp_path, volunteer):
    export("jsonl")
    text = (tmp_path / "out").read_text(encoding="utf-8")
    second = json.loads(text.splitlines()[1])
    expected = {
        "source": "Lähde 00002.",
        "output": "Output 00002.",
        "target": "Right 2.",
        "intelligibility": 3,
        "accuracy": 2,
        "correction_seconds": reviews[1].correction_seconds,
    }
    assert expected.items() <= second.items()
    assert volunteer.username not in text


def test_an_empty_export_says_what_emptied_it(project, reviews, export):
    workflow.flag(reviews[0].round, reviews[0].pk, "other", "")
    others = project.sentences.exclude(pk=reviews[0].sentence_id)
    curation.set_status(others, Sentence.Status.RETIRED)
    report = export("jsonl")
    assert "0 of 3" in report
    assert "Left out 2 whose sentence is retired. Left out 1 whose sentence is flagged." in report


def test_an_existing_file_is_replaced_only_on_request(reviews, export, tmp_path):
    precious = tmp_path / "out.en"
    precious.write_text("mine\n")
    with pytest.raises(CommandError, match=r"out\.en exists"):
        export("text")
    assert precious.read_text() == "mine\n"
    assert not (tmp_path / "out.fi").exists()
    export("text", "--overwrite")
    assert precious.read_text().startswith("Right 1.")
