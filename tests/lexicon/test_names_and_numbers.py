"""Names and numbers are said as people say them, and come back as written."""

import pytest

from tests.helpers import reader, recognition_of, write_intents
from training.spelling_words import phone_errors, split_dictionary
from uvplugin import Recognizer
from uvplugin.grammar.loader import load_intents
from uvplugin.lexicon.g2p import G2P

NAMES = {
    "PM2.5 monitor": ["p m two point five monitor"],
    "desk_lamp-2": ["desk lamp two"],
    "Kid's TV": ["kid's t v", "kids tv"],
    "Büro": ["buro"],
    "A/C": ["a c", "eh c"],
    "2nd floor": ["second floor"],
    "R2-D2": ["r two d two"],
    "LED strip #3": ["l e d strip number three", "led strip three"],
    "🎄 Tree": ["tree"],
    "Fan💨": ["fan"],
    "Zorblax": ["zorblax"],
    "Sonos™ II": ["sonos two"],
    "1½ bath": ["one and a half bath"],
    "1/2 bath": ["half bath"],
    "7:00 alarm": ["seven o'clock alarm", "seven alarm"],
    "$5 lamp": ["five dollars lamp"],
    "Fritz's radio": ["fritz's radio"],
}


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    lists = {"name": {"values": [*NAMES, "客厅 light", "💡", "Свет"]}}
    return Recognizer(write_intents(tmp_path_factory.mktemp("n"), ["start {name}"], lists=lists))


@pytest.mark.parametrize("name", NAMES)
def test_a_name_is_said_as_people_would_and_comes_back_as_written(names, name):
    for said in NAMES[name]:
        assert recognition_of(names, f"start {said}").result.slots == {"name": name}


def test_a_name_that_cannot_be_said_is_reported_and_no_part_of_it_is_heard(names):
    notes = names.engine.intent_set.notes
    assert [note.split("'")[1] for note in notes] == ["客厅 light", "💡", "Свет"]
    assert all("intents.yaml:" in note and "'recordings'" in note for note in notes)
    assert not recognition_of(names, "start light").result.accepted


def test_overrides_reach_emoji_and_parts_of_a_name(tmp_path):
    lists = {"name": {"values": ["💡", "Büro-Lampe"]}}
    given = {"💡": "bulb", "Büro": "office", "lampe": "lamp"}
    read = reader(write_intents(tmp_path, ["start {name}"], lists=lists, pronunciations=given))
    assert [read(f"start {x}")[1]["name"] for x in ("bulb", "office lamp")] == ["💡", "Büro-Lampe"]


@pytest.mark.parametrize(
    ("template", "bounds", "inside", "outside"),
    [
        ("{n}", {"from": 0, "to": 200}, {"zero": 0, "a hundred and five": 105}, ["minus one"]),
        ("{n}", {"from": -20, "to": 5}, {"minus twelve": -12, "negative one": -1}, ["twelve"]),
        (
            "{n}",
            {"from": -1, "to": 3, "fractions": "halves"},
            {"two and a half": 2.5, "half": 0.5, "minus point five": -0.5, "two": 2},
            ["three point five"],
        ),
        ("{n}", {"from": 0, "to": 1, "fractions": "tenths"}, {"zero point three": 0.3}, ["three"]),
        (
            "{n}",
            {"from": 0.25, "to": 2, "step": 0.25},
            {"three quarters": 0.75, "one point two five": 1.25, "two": 2},
            ["zero"],
        ),
        ("{n}", {"from": 0, "to": 100, "step": 25}, {"seventy five": 75}, ["seventy"]),
        (
            "{n}(st|nd|rd|th) floor",
            {"from": 1, "to": 110},
            {"first floor": 1, "twenty second floor": 22, "a hundred and fifth floor": 105},
            ["one floor"],
        ),
        ("{n}[th] row", {"from": 1, "to": 9}, {"ninth row": 9, "nine row": 9}, ["tenth row"]),
    ],
)
def test_numbers_keep_their_value_and_type(tmp_path, template, bounds, inside, outside):
    read = reader(write_intents(tmp_path, [f"pick {template}"], lists={"n": {"range": bounds}}))
    assert {said: repr(read(f"pick {said}")[1]["n"]) for said in inside} == {
        said: repr(number) for said, number in inside.items()
    }
    assert [read(f"pick {said}") for said in outside] == [None] * len(outside)


def test_letter_to_sound_on_words_that_it_never_saw():
    assert phone_errors(G2P(), split_dictionary()[1]) <= 0.08


def test_every_value_that_uses_an_unsayable_rule_is_left_out(tmp_path):
    values = [{"in": f"{word} <odd>", "out": word} for word in ("red", "blue")] + ["green"]
    lists, rules = {"name": {"values": values}}, {"odd": "灯"}
    path = write_intents(tmp_path, ["go {name}"], lists=lists, expansion_rules=rules)
    assert sum("left out" in note for note in load_intents([path]).notes) == 2
    assert reader(path)("go green") == ("Do", {"name": "green"})
