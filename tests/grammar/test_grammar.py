"""Templates, lists, rules and ranges compile to the sentences that they describe."""

import itertools

import pytest
from hassil import parse_sentence
from hassil.sample import sample_expression
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import ROOT, ideal_scores, reader, write_intents
from uvplugin.grammar import templates
from uvplugin.grammar.loader import load_intents
from uvplugin.lexicon.lexicon import Lexicon
from uvplugin.search.viterbi import search


@pytest.mark.parametrize(
    ("template", "inside", "outside"),
    [
        ("turn (on|off) [the] fan", ["turn on fan", "turn off the fan"], ["turn fan", "turn on"]),
        ("red light[s]", ["red light", "red lights"], ["red light s"]),
        ("[un]lock it", ["lock it", "unlock it"], ["it"]),
        ("go (red;big;[fast])", ["go red big", "go fast big red"], ["go red", "go red big red"]),
        ("channel 4, now!", ["channel four now"], ["channel now"]),
        ("dim to 50%", ["dim to fifty percent"], ["dim to fifty"]),
        ("room 101", ["room one oh one", "room a hundred and one"], ["room one"]),
        ("Kid\u2019s desk_lamp-2", ["kid's desk lamp two"], ["kid's desk lamp"]),
        ("2nd floor LED", ["second floor l e d", "second floor led"], ["two floor led"]),
    ],
)
def test_templates(tmp_path, template, inside, outside):
    read = reader(write_intents(tmp_path, [template]))
    assert [read(text) for text in inside] == [("Do", {})] * len(inside)
    assert [read(text) for text in outside] == [None] * len(outside)


TEMPLATES = st.recursive(
    st.sampled_from(["red", "lamp", "s", " ", "on ", " off"]),
    lambda inner: st.one_of(
        st.tuples(inner, inner).map("".join),
        st.tuples(inner, inner).map("({0[0]}|{0[1]})".format),
        st.tuples(inner, inner).map(" ({0[0]};{0[1]}) ".format),
        inner.map("[{}]".format),
    ),
    max_leaves=7,
)


@given(TEMPLATES)
def test_the_sentences_are_those_that_hassil_lists(tmp_path_factory, template):
    template = f"go {template} now"
    vocabulary = load_intents([write_intents(tmp_path_factory.mktemp("t"), [template])])
    states = templates.sentences(vocabulary.blocks, Lexicon({})).determinised()

    def listed(at):
        yield from [()] * len(states[at].outcomes)
        for word, target in states[at].arcs.items():
            yield from ((word, *rest) for rest in listed(target))

    expected = {tuple(s.split()) for s in sample_expression(parse_sentence(template).expression)}
    assert sorted(listed(0)) == sorted(expected)


def test_lists_rules_ranges_and_fixed_slots(tmp_path):
    (path := tmp_path / "a.yaml").write_text("""
intents:
  Set:
    data:
      - sentences: ["<set> {name} to {level} [percent]", "<set> {name}'s mode {mode:state}"]
        slots: {level: 100, source: voice}
      - sentences: ["warm to {degrees}", "wait {5..20,5:minutes}", "fade {part}", "pick {name}"]
        lists:
          name: {values: ["(big|small) box"]}
expansion_rules: {set: "set [the]"}
skip_words: [please, could you]
lists:
  name: {values: [Bed Light, {in: (telly|television), out: tv}]}
  mode: {values: [on, off, 7, {in: auto, out: "010"}, {in: never, out: false}]}
  level: {range: {from: 0, to: 100}}
  degrees: {range: {from: -5, to: 22, fractions: halves}}
  part: {range: {from: 10, to: 90, step: 10, multiplier: 0.01}}
""")
    read = reader(path)
    for text, slots in {
        "set the bed light to zero": {"name": "Bed Light", "level": 0},
        "could you set telly please to a hundred percent please": {"name": "tv", "level": 100},
        "set telly 's mode off": {"name": "tv", "level": 100, "state": "off"},
        "set telly 's mode seven": {"name": "tv", "level": 100, "state": 7},
        "set telly 's mode auto": {"name": "tv", "level": 100, "state": "010"},
        "set telly 's mode never": {"name": "tv", "level": 100, "state": False},
    }.items():
        assert read(text) == ("Set", slots | {"source": "voice"})
    assert read("warm to minus three") == ("Set", {"degrees": -3})
    assert read("warm to twenty and a half") == ("Set", {"degrees": 20.5})
    assert read("wait fifteen") == ("Set", {"minutes": 15})
    assert read("fade seventy") == ("Set", {"part": 0.7})
    assert read("pick small box") == ("Set", {"name": "small box"})
    for text in ["warm to twenty two point five", "wait six", "pick telly", "please"]:
        assert read(text) is None


def test_files_share_lists_and_add_to_them(tmp_path):
    (tmp_path / "sub").mkdir()
    write_intents(tmp_path, ["feed the {pet}"], lists={"pet": {"values": ["cat"]}})
    write_intents(tmp_path / "sub", name="more.yml", lists={"pet": {"values": ["dog"]}})
    (tmp_path / "empty.yaml").touch()
    (tmp_path / ".#intents.yaml").write_text("{")
    read = reader(tmp_path)
    assert [read(f"feed the {pet}")[1]["pet"] for pet in ("cat", "dog")] == ["cat", "dog"]


def test_wordings_of_one_meaning_pool_and_other_meanings_compete(tmp_path):
    lists = {"way": {"values": ["write", "left"]}}
    grammar = reader(write_intents(tmp_path, ["go (right|rite)", "go {way}"], lists=lists)).grammar
    paths = search(grammar.graph, ideal_scores("go right").ctc, 3).paths
    assert [grammar.command(p).slots for p in paths] == [{}, {"way": "write"}, {"way": "left"}]
    assert paths[0].pooled_score - paths[1].pooled_score == pytest.approx(0.693, abs=0.01)


def test_400_names_by_1501_numbers_are_not_listed(tmp_path):
    rooms = "red blue green east west north south front back upper lower old new big small"
    things = "lamp fan plug light heater blind speaker clock strip socket"
    parts = itertools.product(rooms.split(), ["", "desk", "wall"], things.split())
    devices = [" ".join(filter(None, name)) for name in parts][:400]
    lists = {"name": {"values": devices}, "n": {"range": {"from": 0, "to": 1500}}}
    read = reader(write_intents(tmp_path, ["set {name} to {n}", "{n} for {name}"], lists=lists))
    assert len(read.grammar.graph.columns) < 100_000  # there are 1.2 million sentences
    assert read("set west wall fan to fourteen hundred and six")[1] == {
        "name": "west wall fan",
        "n": 1406,
    }
    assert read("one thousand five hundred for red lamp")[1] == {"name": "red lamp", "n": 1500}
    assert read("set red lamp to one thousand five hundred one") is None


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("turn on the kitchen lights", ("LightsOn", {"area": "kitchen"})),
        ("please switch the light off in the lounge", ("LightsOff", {"area": "living room"})),
        ("turn off all the lights", ("AllLightsOff", {})),
        ("make the lights warm white", ("SetColor", {"color": "warm white"})),
        ("turn the volume down", ("VolumeDown", {})),
        ("turn off the telly", ("PlayerOff", {"player": "tv"})),
        ("set a ten minute timer", ("StartTimer", {"minutes": 10})),
        ("timer for one hour and five minutes", ("StartTimer", {"hours": 1, "minutes": 5})),
        ("help me help me", ("CallForHelp", {})),
        ("lights on lights on", None),
    ],
)
def test_starter_intents(text, meaning):
    assert reader(ROOT / "intents")(text) == meaning
