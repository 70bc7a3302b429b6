import random
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from translation.engine.examples import Example
from translation.engine.output import Origin, Output
from translation.engine.post_editing.editor import FILE_NAME, PostEditor
from translation.engine.post_editing.learning import learn
from translation.errors import InputError

FRAMES = (
    "We saw the {} there.",
    "Nobody likes this {} today.",
    "Is your {} ready for them?",
    "She sold my {} in spring.",
)


def nonsense(seed, words=4):
    chance = random.Random(seed)
    return " ".join("".join(chance.choices("bdgklmnprst", k=6)) for _ in range(words))


def corrected(old, new, times=3, source="", frames=FRAMES, **fields):
    return [
        Example(
            f"{nonsense(old + new + frame)} {source}",
            frame.format(new),
            draft=frame.format(old),
            **fields,
        )
        for frame in frames[:times]
    ]


def pairs(*texts):
    return [Example(nonsense(draft), target, draft=draft) for draft, target in texts]


ACCEPTED = pairs(*[(f"Then the {nonsense(i)} left.",) * 2 for i in range(17)])


def edited(examples, draft, source="lähde"):
    return learn(ACCEPTED + examples).edit(source, Output(draft, [])).text


@pytest.mark.parametrize("times", [2, 3])
def test_a_term_corrected_consistently_is_fixed_in_a_small_project(times):
    editor = learn(ACCEPTED + corrected("lorry", "truck", times))
    assert editor.edit("x", Output("One lorry, two vans.", [])) == Output(
        "One truck, two vans.", [], Origin.POST_EDITED
    )


def test_a_term_is_learnt_from_sentences_with_other_corrections():
    examples = pairs(
        ("He drove a lorry to home.", "He drove a truck home."),
        ("The old lorry were stolen in night.", "The old truck was stolen at night."),
        ("Lorry is expensive.", "Truck prices are high."),
        ("I no like big lorry at all.", "I dislike the big truck."),
    )
    assert edited(examples, "Her lorry broke.") == "Her truck broke."


def test_a_term_is_found_in_sentences_that_were_rewritten():
    examples = pairs(
        ("Yesterday big lorry crash was.", "A truck overturned on Monday."),
        ("Him owns lorry blue and old.", "He has one ancient truck, in navy."),
        ("Not come lorry never here.", "No truck ever visits us."),
    )
    assert edited(examples, "Her lorry broke.") == "Her truck broke."


@pytest.mark.parametrize(
    "examples",
    [
        [],
        corrected("lorry", "truck", 1),
        corrected("lorry", "truck", 1, weight=2.0),
        corrected("lorry", "truck", 1) * 30,
        corrected("lorry", "truck", 4, weight=0.5),
        corrected("lorry", "truck", synthetic=True),
        corrected("lorry", "truck", votes=-1),
        corrected("lorry", "truck", 2) + corrected("lorry", "lorry", 2),
        [Example(f"{n} autoa", f"A truck of {n}.", draft=f"A lorry of {n}.") for n in range(9)],
        [example._replace(draft="") for example in corrected("lorry", "truck")],
    ],
    ids=[
        "none",
        "once",
        "trusted",
        "repeated",
        "low-weight",
        "synthetic",
        "voted-down",
        "disputed",
        "numbers",
        "no-draft",
    ],
)
def test_weak_evidence_changes_nothing(examples):
    draft = Output("We saw the lorry there.", [(11, 16)])
    assert learn(ACCEPTED + examples).edit("x", draft) is draft


def test_nothing_is_learnt_from_nothing():
    assert len(learn([])) == 0


def test_a_vandal_does_not_outweigh_those_who_kept_the_word():
    assert edited(corrected("the", "poo"), "Then the end came.") == "Then the end came."


def test_a_term_is_fixed_for_one_sense_only():
    examples = corrected("bank", "shore", 4, "rannalla") + corrected("bank", "bank", 1, "pankki")
    assert edited(examples, "By the bank.", "Rannalle.") == "By the shore."
    assert edited(examples, "We saw the bank there.", "Pankissa.") == "We saw the bank there."


def test_part_of_a_term_is_not_changed_alone():
    examples = corrected("hard disk", "solid drive")
    assert edited(examples, "Hard work on a hard disk.") == "Hard work on a solid drive."


def test_a_term_that_grows_is_not_grown_twice():
    examples = corrected("app", "mobile app", 4)
    assert edited(examples, "One app, one mobile app.") == "One mobile app, one mobile app."


@pytest.mark.parametrize(
    ("old", "new", "draft", "expected"),
    [
        ("car", "automobile", "A car hit a car.", "An automobile hit an automobile."),
        ("automobile", "car", "It is an automobile.", "It is a car."),
        ("college", "university", "At a college.", "At a university."),
        ("colour", "color", "Colour? “Colour-blind”!", "Color? “Color-blind”!"),
        ("colour", "color", " a\u00a0colour  ( colour )\t", " a\u00a0color  ( color )\t"),
        ("colour", "color", "The colour's colourful.", "The color's colourful."),
        ("labour", "labor", "The Labour Party, Mr. Labour", "The Labour Party, Mr. Labour"),
        ("e-mail", "email", "E-mail (or e-mail).", "Email (or email)."),
        ("phone", "iPhone", "Phone me.", "iPhone me."),
        ("very", "", "Very odd, a very odd (very big) one very.", "Odd, an odd (big) one."),
        ("1,5", "1.5", "Up 7,2 from 6,9.", "Up 7.2 from 6.9."),
        ("5 May", "May 5", "On 9 May we left.", "On May 9 we left."),
        ('"so"', "“so”", 'A "big" one.', "A “big” one."),
        ('"so"', "“so”", '"Yes", he said, "no"', "“Yes”, he said, “no”"),
        ('"so"', "“so”", 'A "big" 5" one.', 'A "big" 5" one.'),
    ],
)
def test_spacing_capitals_and_articles_stay_right(old, new, draft, expected):
    examples = [e._replace(target=" ".join(e.target.split())) for e in corrected(old, new, times=4)]
    assert edited(examples, draft) == expected


def test_neighbouring_words_are_both_fixed():
    examples = corrected("grey", "gray") + corrected("colour", "color")
    assert edited(examples, "Grey colour or grey.") == "Gray color or gray."


@pytest.mark.parametrize("space", ["", " "])
def test_a_comma_is_inserted_as_people_space_it(space):
    examples = corrected("however", f"however{space},", 4)
    assert edited(examples, "However we left.") == f"However{space}, we left."


def test_articles_are_left_alone_in_other_languages():
    frames = "Ich denke an {} heute.", "Wir mögen {} sehr.", "Sind {} da?"
    editor = learn(corrected("Äpfel", "Birnen", frames=frames, source="pears"))
    assert editor.edit("pears", Output("Er glaubt an Äpfel.", [])).text == "Er glaubt an Birnen."


def test_scripts_without_spaces():
    frames = "我买了{}。", "这个{}很好", "新{}在哪里？"
    examples = corrected("软件", "软体", frames=frames) + corrected("电脑", "计算机", frames=frames)
    assert edited(examples, "电脑的软件和文件") == "计算机的软体和文件"


@pytest.mark.parametrize(
    "kept",
    [
        "https://example.org/colour?colour=1",
        "colour@example.org",
        "colour.txt",
        "/usr/colour/x",
        "{colour}",
        "{{ colour }}",
        "%(colour)s",
        "$colour",
        "my_colour",
        "--colour",
        "`colour`",
        '<b class="colour">',
    ],
)
def test_addresses_and_placeholders_are_not_touched(kept):
    assert edited(corrected("colour", "color"), f"My colour {kept} .") == f"My color {kept} ."


@pytest.mark.parametrize(
    ("old", "new"),
    [("15", "16"), ("many", "12"), ("4", "4th"), ("%s", "%d"), ("site", "www.example.org")],
)
def test_numbers_and_placeholders_do_not_come_from_other_sentences(old, new):
    assert edited(corrected(old, new), f"Take {old} now.") == f"Take {old} now."


@pytest.mark.parametrize("old", ["Smith", "man"])
@pytest.mark.parametrize("frames", [FRAMES, ("{} left.", "{} sang well.", "{} is here.")])
def test_a_name_is_only_written_where_the_source_has_it(old, frames):
    examples = corrected(old, "Virtanen", source="Virtanen", frames=frames)
    draft = frames[0].format(old)
    assert edited(examples, draft, "Smith tuli.") == draft
    assert edited(examples, draft, "Virtasen luona.") == frames[0].format("Virtanen")


def test_unknown_words_keep_their_marks_unless_they_are_translated():
    editor = learn(ACCEPTED + corrected("kissa", "cat") + corrected("sauna", "hot sauna", 4))
    text, unknown, _ = editor.edit(
        "x", Output("Öljy kissa, a sauna and puu.", [(0, 4), (5, 10), (14, 19), (24, 27)])
    )
    assert text == "Öljy cat, a hot sauna and puu."
    assert [text[start:end] for start, end in unknown] == ["Öljy", "sauna", "puu"]


def mixed_project(heavy_only=False):
    """Some reviewers rewrite everything. Those who do not keep the words that the others change."""
    examples = []
    for i in range(40):
        old, new = nonsense(i, 1), nonsense(-i - 1, 1)
        for j in range(4):
            rest, other = nonsense(f"{i} {j}", 8), nonsense(f"{j} and {i}", 2)
            target = f"{new} {rest} {other}" if j or heavy_only or i % 2 else f"{old} {rest} x"
            examples.append(Example(nonsense(rest), target, draft=f"{old} {rest} x"))
    random.Random(0).shuffle(examples)
    return examples


def test_rewriters_tastes_are_not_learnt_where_other_reviewers_decline_them():
    draft = Output(f"{nonsense(1, 1)} again", [])
    assert learn(mixed_project(heavy_only=True)).edit("x", draft) != draft
    assert learn(mixed_project()).edit("x", draft) == draft


def test_a_clear_term_is_fixed_however_little_else_can_be_learnt():
    editor = learn(mixed_project() + corrected("lorry", "truck", 2))
    assert editor.edit("x", Output("A lorry.", [])).text == "A truck."


def test_an_update_keeps_the_calibration_and_learns_new_rules(tmp_path):
    first = learn(mixed_project())
    first.save(tmp_path)
    second = learn(corrected("lorry", "truck"), like=PostEditor.load(tmp_path))
    assert second.calibration == first.calibration != learn([]).calibration
    assert second.edit("x", Output("A lorry.", [])).text == "A truck."


def test_a_saved_editor_is_the_same_and_needs_no_numba(tmp_path):
    editor = learn(ACCEPTED + corrected("car", "automobile"))
    editor.save(tmp_path)
    assert PostEditor.load(tmp_path).rules == editor.rules
    script = (
        "import sys, pathlib; from translation.engine.post_editing import editor as e, learning;"
        "p = e.PostEditor.load(pathlib.Path(sys.argv[1]));"
        "print(p.edit('x', e.Output('A car.', [])).text, 'numba' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True)
    assert printed == "An automobile. False\n"


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / FILE_NAME).write_text('{"rules": [1]}')
    with pytest.raises(InputError, match=FILE_NAME):
        PostEditor.load(tmp_path)


PIECES = ["a", "an", "The", "the", "car", "1,5", "٣", "7", ",", ".", '"', "(", "软", "%s", " ", " "]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=5).map(" ".join) | st.text(max_size=8)


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(TEXTS, TEXTS, TEXTS, TEXTS)
def test_whatever_is_learnt_digits_and_marks_survive(old, new, before, after):
    old, new = old.encode(errors="replace").decode(), new.encode(errors="replace").decode()
    draft = f"{before} {old} {after} zzz"
    output = learn(corrected(old, new, 4)).edit("x", Output(draft, [(len(draft) - 3, len(draft))]))
    assert [*filter(str.isdecimal, output.text)] == [*filter(str.isdecimal, draft)]
    assert [output.text[start:end].lower() for start, end in output.unknown] == ["zzz"]
    assert (output.origin == Origin.POST_EDITED) == (output.text != draft)
