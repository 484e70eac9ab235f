"""`uvplugin check` finds collisions, commands that sound alike and guessed words."""

import itertools
import random

import pytest

from tests.helpers import ROOT, json_lines, uvplugin, write_intents
from uvplugin import Recognizer
from uvplugin.diagnostics.collisions import collisions
from uvplugin.diagnostics.findings import Review
from uvplugin.diagnostics.simulate import as_if_said
from uvplugin.grammar.command import meaning_of
from uvplugin.grammar.loader import load_intents
from uvplugin.grammar.wordings import Wordings
from uvplugin.lexicon.lexicon import Lexicon


def intents_of(**sentences):
    return {name: {"data": [{"sentences": texts}]} for name, texts in sentences.items()}


def findings(folder, kind, **sections):
    review = Review(Recognizer(write_intents(folder, **sections)).engine)
    return [finding for finding in review.findings() if finding.kind == kind]


LISTS = {
    "room": {"values": ["hall", "study", "study two"]},
    "thing": {"values": ["lamp", "study", {"in": "(light|lamp)", "out": "bulb"}]},
    "n": {"range": {"from": 1, "to": 3}},
}


@pytest.mark.parametrize(
    ("sentences", "found"),
    [
        ({"A": ["open [the] gate"], "B": ["(open|shut) gate"]}, {"open gate": "problem"}),
        ({"A": ["air the {room}"], "B": ["air the hall"]}, {"air the hall": "warning"}),
        ({"A": ["air {room} [{n}]"]}, {"air study two": "problem"}),
        ({"A": ["air {room}", "air {thing}"]}, {"air study": "problem", "air lamp": "problem"}),
        ({"A": ["air [the] {room}", "air {room} [now]"], "B": ["air the {room} {room}"]}, {}),
    ],
)
def test_one_sentence_under_two_meanings(tmp_path, sentences, found):
    listed = findings(tmp_path, "two_meanings", intents=intents_of(**sentences), lists=LISTS)
    assert {one.data["sentence"]: one.level for one in listed} == found
    assert all(one.text.count("intents.yaml:") == 2 for one in listed)


@pytest.mark.parametrize("seed", range(40))
def test_a_collision_is_found_just_when_listing_every_sentence_finds_one(tmp_path, seed):
    rng = random.Random(seed)
    values = {name: rng.sample(["a", "b", "c", "a b", "b c", "c a"], 2) for name in "xy"}
    parts = {name: rng.sample(["a", "b", "c", "{x}", "{y}"], rng.randint(1, 3)) for name in "ABC"}
    meanings = {}
    for name, template in parts.items():
        for said in itertools.product(*(values.get(part[1:2], [part]) for part in template)):
            slots = {part[1]: text for part, text in zip(template, said, strict=True) if part[1:]}
            meanings.setdefault(" ".join(said), set()).add(meaning_of(name, slots))
    path = write_intents(
        tmp_path,
        intents=intents_of(**{name: [" ".join(template)] for name, template in parts.items()}),
        lists={name: {"values": given} for name, given in values.items()},
    )
    found = list(collisions(Wordings(load_intents([path]).blocks, Lexicon({}))))
    assert all({c.first.meaning, c.second.meaning} <= meanings[" ".join(c.words)] for c in found)
    assert bool(found) == any(len(both) > 1 for both in meanings.values())


def test_commands_that_sound_alike_come_closest_first_with_their_phones(tmp_path):
    names = ["hall", "haul", "fan", "van", "refrigerator", "greenhouse"]
    listed = findings(
        tmp_path, "sound_alike", sentences=["start the {x}"], lists={"x": {"values": names}}
    )
    assert [
        ({text.split()[-1] for text in f.data["sentences"]}, set(f.data["phones"])) for f in listed
    ] == [
        ({"hall", "haul"}, {""}),
        ({"fan", "van"}, {"F", "V"}),
    ]


def test_a_common_word_is_hard_to_trigger_and_a_long_command_is_not(tmp_path):
    intents = intents_of(A=["and"], B=["water the greenhouse"])
    [finding] = findings(tmp_path, "hard_to_trigger", intents=intents)
    assert (finding.level, finding.data["sentence"]) == ("warning", "and")
    rates = [
        findings(tmp_path, "false_accepts", sentences=[text])[0].data["false_accepts_per_hour"]
        for text in ("and", "water the greenhouse")
    ]
    assert rates[1] < 0.01 < rates[0] <= 0.1


def test_guesses_and_unsaid_signs_are_listed_until_they_are_given(tmp_path):
    sections = {"sentences": ["start {x}"], "lists": {"x": {"values": ["Zorblax 💡", "lamp"]}}}
    [guess] = findings(tmp_path, "guessed", **sections)
    assert (guess.data["word"], guess.data["readings"][0][:8]) == ("zorblax", "/Z AO R ")
    assert findings(tmp_path, "unsaid", **sections)[0].data == {"signs": "💡"}
    sections["pronunciations"] = {"Zorblax": "zor blacks", "💡": "bulb"}
    assert (
        findings(tmp_path, "guessed", **sections) == findings(tmp_path, "unsaid", **sections) == []
    )


def test_another_language_is_pointed_to_recordings_even_without_its_key(tmp_path):
    [finding] = findings(tmp_path, "language", sentences=["schalte die Lampe im Wohnzimmer ein"])
    assert "'recordings'" in finding.text
    assert not findings(tmp_path, "language", sentences=["turn on the zigbee lamp in the hall"])


def test_the_starter_has_no_problem_and_its_samples_do_what_they_say():
    done = uvplugin("check", "--json", "--samples", 3, cwd=ROOT)
    lines, engine = json_lines(done.stdout), Recognizer(ROOT / "intents").engine
    assert (done.returncode, done.stderr, lines[-1]["kind"]) == (0, b"", "false_accepts")
    samples = [(line["intent"], line["sentence"]) for line in lines if line["kind"] == "sample"]
    assert {intent for intent, _ in samples} == set(engine.intent_set.intents)
    for intent, text in samples:
        recognition = as_if_said(engine, text, None)
        check = "confirm" if intent in ("CancelHelp", "HelpArrived") else "passed"
        assert (recognition.commands[0].intent.name, recognition.check) == (intent, check), text


def test_the_exit_status_tells_mistakes_and_ties_from_names_left_out(tmp_path):
    def check(**sections):
        done = uvplugin("check", "--intents", write_intents(tmp_path, **sections), cwd=tmp_path)
        return done.returncode, done.stdout.decode(), done.stderr.decode().splitlines()

    status, out, errors = check(sentences=["start {x}"], lists={"x": {"values": ["fan", "灯"]}})
    assert (status, "cannot say '灯'" in out, errors) == (0, True, [])
    assert check(intents=intents_of(A=["go now"], B=["go now"]))[0] == 1
    status, _, errors = check(sentences=["go {x}", "go <y>"])
    assert (status, [line[:10] for line in errors]) == (1, ["uvplugin: "] * 2)


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("Set the kitchen lights to 0%.", 'accept SetBrightness area="kitchen" brightness=0'),
        ("turn off the TV", 'accept PlayerOff player="tv"'),
        ("don't turn off the TV", "reject (not_a_command)"),
        ("set the kitchen lights to", "reject (incomplete)"),
        ("set the kitchen lights to 500%", "reject"),
        ("", "reject (no_speech)"),
    ],
)
def test_what_a_sentence_would_do(text, outcome):
    done = uvplugin("check", "--text", text, cwd=ROOT)
    assert (done.returncode, done.stdout.decode().startswith(f"{text}: {outcome}")) == (0, True)
