import pytest
from django.core.management import CommandError

from translation.models import Job, Project, Reference, Sentence


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def test_it_makes_the_project_and_asks_for_translations(command, write):
    file = write("news.txt", "Eka  lause.\n\nToka.\nEka lause.\n")
    report = command("import_sentences", file, "--project", "new", "--langs", "fi-en")
    assert report == "Added 2 of 3 sentences. 1 were already in the project.\n"
    assert list(Sentence.objects.order_by("pk").values_list("text", "position")) == [
        ("Eka lause.", 1),
        ("Toka.", 3),
    ]
    assert Job.objects.get().system.project.langs == ("fi", "en")


def test_importing_twice_adds_nothing(command, write, project):
    file = write("many.txt", "".join(f"Lause {n}.\n" for n in range(2000)))
    for _ in range(2):
        command("import_sentences", file, "--project", "news")
    assert Sentence.objects.count() == 2000


def test_a_corpus_brings_references_and_documents(command, write, project, tmp_path):
    write("test.fi", "Hei.\nHei.\nMoi.\n")
    write("test.en", "Hi.\nHello.\nHey.\n")
    documents = write("test.doc", "a\na\nb\n")
    for _ in range(2):
        arguments = ("--project", "news", "--held-out", "--documents", documents)
        command("import_sentences", tmp_path / "test", *arguments)
    rows = Reference.objects.filter(sentence__held_out=True).order_by("pk")
    assert list(rows.values_list("sentence__text", "sentence__document", "text")) == [
        ("Hei.", "a", "Hi."),
        ("Hei.", "a", "Hello."),
        ("Moi.", "b", "Hey."),
    ]


def test_one_bad_file_stores_nothing_at_all(command, write, tmp_path):
    good = write("good.txt", "Hyvä.\n")
    write("bad.fi", "a\nb\n")
    write("bad.en", "a\n")
    with pytest.raises(CommandError, match=r"bad\.fi has 2 lines but .*bad\.en has 1"):
        command("import_sentences", good, tmp_path / "bad", "--project", "x", "--langs", "fi-en")
    assert not Project.objects.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--project", "nwes"], "no project nwes; the projects are news"),
        (["--project", "news", "--langs", "de-en"], "is fi-en, not de-en"),
        (["--project", "../x", "--langs", "fi-en"], "cannot make project"),
        (["--project", "news", "--langs", "finnish"], "two different language codes"),
        (["--project", "news", "--held-out"], "line 1: no translation"),
        (["missing.txt", "--project", "news"], "missing.txt: No such file"),
    ],
)
def test_a_mistake_is_named(command, write, project, arguments, message):
    with pytest.raises(CommandError, match=message):
        command("import_sentences", write("one.txt", "Lause.\n"), *arguments)
    assert not Sentence.objects.exists()
