"""Home Assistant's sentences and names, from ideal phone scores."""

import numpy as np
import pytest

from tests.helpers import recognition_of, spoken
from uvplugin import Recognizer
from uvplugin.decision.policy import placed
from uvplugin.grammar import compiler
from uvplugin.grammar.home import Entity, Home, Place
from uvplugin.grammar.loader import Assist, load_intents
from uvplugin.grammar.references import unserved
from uvplugin.hosts.home_assistant.slots import intent_slots

HOME = Home(
    (
        Entity("light.a", ("Kitchen Light", "Big Lamp", "鏡"), area="k"),
        Entity("light.porch", ("Front Door",), area="h"),
        Entity("light.garage", ("Garage Light",), area="h"),
        Entity("lock.front", ("Front Door",), area="h"),
        Entity("lock.shed", ("Shed",)),
        Entity("cover.big", ("Big One",), "garage", "h"),
        Entity("cover.blind", ("Velux",), "blind", "k"),
        Entity("switch.opener", ("Garage Door",)),
        Entity("switch.oven", ("Oven", "Cooker"), area="k"),
        Entity("media_player.tv", ("Hall TV",)),
        Entity("script.night", ("Good Night",)),
    ),
    (Place("k", ("Kitchen", "Galley"), "g"), Place("h", ("Hall",), "g")),
    (Place("g", ("Downstairs",)),),
)
OWN = """
intents:
  HassTurnOff:
    data:
      - sentences: ["liberate <the> {name}"]
        excludes_context: {domain: light}
      - sentences: ["let me in"]
        slots: {name: lock.front}
      - sentences: ["shut down the {area}"]
  Greet: {data: [{sentences: ["hello", "greet {@color}", "sing [{song}] now"]}]}
lists:
  song: {wildcard: true}
  area: {values: [{in: (kitchen|scullery), out: kitchen}]}
risks: {lock.shed: normal, cooker: high, hall: low, nobody: high}
"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    (path := tmp_path_factory.mktemp("assist") / "own.yaml").write_text(OWN)
    return path


@pytest.fixture(scope="module")
def recognizer(path):
    return Recognizer(path, assist=Assist(HOME, stock_sentences=True))


@pytest.mark.parametrize(
    ("text", "intent", "slots"),
    [
        ("turn on the kitchen light", "HassTurnOn", {"name": "Kitchen Light"}),
        ("please turn on the big lamp", "HassTurnOn", {"name": "Kitchen Light"}),
        ("turn on the lights in the galley", "HassTurnOn", {"area": "Kitchen", "domain": "light"}),
        (
            "turn on the lights in the scullery",
            "HassTurnOn",
            {"area": "Kitchen", "domain": "light"},
        ),
        (
            "turn off the lights downstairs",
            "HassTurnOff",
            {"floor": "Downstairs", "domain": "light"},
        ),
        ("turn off all the lights", "HassTurnOff", {"domain": "light"}),
        ("turn on the lights", "HassTurnOn", {"domain": "light", "area": "Hall"}),
        ("set a timer for five minutes", "HassStartTimer", {"minutes": 5}),
        (
            "volume down hall t v ten",
            "HassSetVolumeRelative",
            {"name": "Hall TV", "volume_step": -10},
        ),
        ("hello", "Greet", {}),
        ("greet red", "Greet", {}),
        ("sing now", "Greet", {}),
        ("lock the big lamp", None, {}),
        ("liberate the big lamp", None, {}),
        ("add milk to my shopping list", None, {}),
    ],
)
def test_sentences(recognizer, text, intent, slots):
    result = placed(recognition_of(recognizer, text), "hall").result
    assert (result.intent, result.slots) == (intent, slots)


def test_a_sentence_that_only_its_opposite_has_is_far_from_passing_for_that(recognizer):
    assert recognition_of(recognizer, "turn on all the lights").result.confidence < 0.01


def test_here_without_an_area_is_never_everywhere(path, recognizer):
    assert recognizer.recognize(spoken("turn on the lights")).reason == "incomplete"
    placed = Recognizer(path, area="galley", assist=Assist(HOME, True))
    assert placed.recognize(spoken("turn on the lights")).slots["area"] == "Kitchen"


@pytest.mark.parametrize(
    "text",
    [
        *("unlock the front door", "liberate the front door", "let me in", "shut down the hall"),
        *("open the big one", "lift the big one", "set the big one to ten percent"),
        *("open the garage door in the hall", "turn on the garage door", "turn on the oven"),
    ],
)
def test_what_opens_the_house_asks_whatever_the_words(recognizer, text):
    assert recognition_of(recognizer, text).result.reason == "needs_confirmation"


@pytest.mark.parametrize(
    "text",
    [
        *("lock the front door", "is the front door locked", "close the big one", "open the velux"),
        *("turn on the garage light", "turn off the front door light", "unlock the shed"),
    ],
)
def test_the_rest_does_not(recognizer, text):
    assert recognition_of(recognizer, text).result.accepted


def test_a_light_that_shares_a_locks_name_is_sent_by_its_id(recognizer):
    command = recognition_of(recognizer, "turn off the front door").commands[0]
    assert intent_slots(command) == {"name": "light.porch"}


def test_what_is_left_out_is_said(recognizer):
    vocabulary = recognizer.engine.intent_set
    unsayable, risk, wildcard = vocabulary.notes
    assert ("'鏡'" in unsayable, "'nobody' has no effect" in risk) == (True, True)
    assert "own.yaml:10: Greet 'sing [{song}] now' is not heard with {song}" in wildcard
    assert any("HassBroadcast" in line for line in unserved(vocabulary, stock=True))


def test_the_stock_graph_is_cached_until_what_it_uses_changes(recognizer, tmp_path, monkeypatch):
    def grammar(text, home=HOME):
        (tmp_path / "own.yaml").write_text(text)
        compiled.clear()
        return compiler.compile_grammar(load_intents([tmp_path], assist=Assist(home, True)))

    def spy(self, blocks, spotting, compile_=compiler._Compiler.compile):
        compiled.append(blocks[0].is_stock)
        return compile_(self, blocks, spotting)

    compiled = []
    monkeypatch.setattr(compiler._Compiler, "compile", spy)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    fresh, kept = grammar(OWN), grammar(OWN)
    assert (compiled, len(fresh.labels)) == ([False], len(kept.labels))
    np.testing.assert_array_equal(fresh.graph.successors, kept.graph.successors)
    grammar(OWN.replace("hello", "howdy"))
    assert compiled == [False]
    for change in (OWN + "pronunciations: {velux: vee lucks}", OWN.replace("scullery", "pantry")):
        grammar(change)
        assert compiled == [False, True]
    grammar(OWN, Home(HOME.entities[1:], HOME.areas, HOME.floors))
    assert compiled == [False, True]


def test_a_cached_graph_means_the_same(path, recognizer):
    again = Recognizer(path, assist=Assist(HOME, stock_sentences=True))
    for text in ("please unlock the front door", "don't open the velux", "set the big lamp to ten"):
        assert recognition_of(again, text).result == recognition_of(recognizer, text).result
