"""What asks first, from ideal phone scores."""

import itertools

import pytest
import yaml

from tests.helpers import ideal_scores, uvplugin, write_intents
from tests.voices import FIRST, write_takes
from uvplugin import Recognizer
from uvplugin.decision.risk import stakes
from uvplugin.decode.nbest import decode_nbest
from uvplugin.diagnostics import asking
from uvplugin.diagnostics.findings import ASKS, Review
from uvplugin.grammar.compiler import compile_grammar
from uvplugin.grammar.home import Entity, Home, Place
from uvplugin.grammar.loader import Assist, load_intents


def stakes_of(grammar, text):
    best = decode_nbest(grammar, ideal_scores(text)).hypotheses[0]
    assert best.path.score > -1, f"{text!r} is no sentence"
    return stakes(best.command)


def asks(folder, text, template=None, intent="Do", slots="{}", more="{}", assist=None):
    data = [{"sentences": [template or text], "slots": yaml.safe_load(slots)}]
    path = write_intents(folder, intents={intent: {"data": data}}, **yaml.safe_load(more))
    return stakes_of(compile_grammar(load_intents([path], assist=assist)), text).confirm


@pytest.mark.parametrize(
    ("template", "slot", "value", "given", "is_lowered"),
    [
        ("unlock the {} door", "door", "kitchen", "kitchen", False),
        ("unlock the {} door", "door", "kitchen", None, False),
        ("unlock the {} door", "door", "back", "back", False),
        ("unlock the {} door", "x", "snug", None, False),
        ("unlock the door in the {}", "x", "snug", "snug", False),
        ("unlock the {}", "x", "kitchen", "kitchen", False),
        ("unlock the {}", "room", "snug", None, False),
        ("unlock the doors {}", "floor", "aloft", "aloft", False),
        ("open the {} door", "x", "garage", "garage", False),
        ("open the {}", "area", "garage", "garage", False),
        ("open the front {}", "x", "gate", "front", False),
        ("unlock the {} door", "door", "back", "door", False),
        ("unlock the shed for {}", "who", "mary", None, False),
        ("{} the gate", "action", "open", None, False),
        ("turn on the {} oven", "area", "kitchen", "kitchen", False),
        ("turn {} the oven", "state", "on", "on", False),
        ("unlock the {} door", "door", "kitchen", "kitchen door", True),
        ("open the {} door", "door", "cat", None, True),
        ("unlock the {}", "x", "kitchen door", "kitchen door", True),
        ("unlock the {}", "x", "kitchen door", None, True),
        ("unlock the {} now", "x", "shed", "shed", True),
        ("open the {}", "x", "garage", "garage", True),
        ("turn on the {}", "name", "oven", "oven", True),
        ("turn {} the oven", "state", "on", "oven", True),
    ],
)
@pytest.mark.parametrize("risk", ["low", "normal"])
def test_only_the_devices_own_risk_lowers_it(
    tmp_path, template, slot, value, given, is_lowered, risk
):
    """``given`` is a key of ``risks``. Without one, the value has the risk."""
    more = {"lists": {slot: {"values": [value if given else {"in": value, "risk": risk}]}}}
    more = yaml.safe_dump(more | ({"risks": {given: risk}} if given else {}))
    text, template = template.format(value), template.format(f"{{{slot}}}")
    assert asks(tmp_path, text, template, more=more) != is_lowered
    assert not load_intents([tmp_path]).notes


def test_a_fixed_slot_lowers_only_as_the_device(tmp_path):
    risks = "risks: {kitchen: low, back door: low}"
    assert asks(tmp_path, "let me in", None, "Unlock", "{where: kitchen}", risks)
    assert not asks(tmp_path, "let me in", None, "Unlock", "{what: back door}", risks)


def test_a_rooms_risk_still_holds_for_its_lights_and_a_high_one_for_all(tmp_path):
    path = write_intents(
        tmp_path,
        ["dim the {area} lights", "open the {area} door", "open the medicine box"],
        lists={"area": {"values": ["kitchen", "hall"]}},
        risks={"kitchen": "low", "hall": "high", "hall door": "low", "medicine box": "high"},
    )
    grammar = compile_grammar(load_intents([path]))
    said = ("dim the kitchen lights", "open the hall door", "open the medicine box")
    assert [stakes_of(grammar, text).risk for text in said] == ["low", "high", "high"]


@pytest.mark.parametrize(
    "text",
    [
        *("turn on the oven", "switch the hob on", "put the cooker on", "start the stove"),
        *("preheat the oven", "heat up the grill", "light the stove", "turn on the hot plate"),
        *("set the oven to two hundred", "turn on the fan oven", "turn on the lower oven"),
        *("turn on the oven with the fan", "turn on the cooktop", "turn on the left burner"),
        *("turn on the range", "start the gas range"),
        *("turn off the light and turn on the oven", "turn on the light and the oven"),
        *("preheat the oven one eighty fan", "open the shutter door", "open the garage"),
        *("open the blinds and the door", "open the door by the curtains"),
    ],
)
def test_ovens_and_doors_ask(tmp_path, text):
    assert asks(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        *("turn on the kettle", "turn off the oven", "switch the hob off", "stop the oven"),
        *("turn on the oven light", "turn on the light in the oven", "start the oven fan"),
        *("set the oven timer", "start a timer for the oven", "turn on the cooker hood"),
        *("is the oven on", "tell me if the hob is on", "turn off the burner on the left"),
        *("turn on the range hood", "set the temperature range to ten"),
        *("start the rice cooker", "open the patio door blind", "open the garage shutters"),
        *("raise the door shade", "open the curtains on the patio door"),
        *("open the blinds in the garage", "in the garage open the roller blind"),
    ],
)
def test_what_is_only_named_after_them_does_not(tmp_path, text):
    assert not asks(tmp_path, text)


def test_the_intent_and_the_slots_count_where_the_words_do_not_say(tmp_path):
    assert asks(tmp_path, "time to cook", None, "StartOven")
    assert asks(tmp_path, "time to cook", None, "Power", "{name: hob, state: true}")
    assert not asks(tmp_path, "dinner is done", None, "SetPower", "{name: hob, state: false}")
    assert not asks(tmp_path, "kill the oven", None, "TurnOff")
    assert asks(tmp_path, "oven ten", "oven {1..20:level}")
    rooms = "lists: {x: {values: [garage]}}"
    assert not asks(tmp_path, "open the garage blind", "open the {x} blind", "OpenDoor", more=rooms)


HOME = Home(
    (
        Entity("switch.a", ("Oven",), area="k"),
        Entity("switch.hob", ("Bertha",)),
        Entity("switch.b", ("Oven Light",)),
        Entity("switch.c", ("Kettle",), area="k"),
        Entity("switch.d", ("Light Garage",)),
        Entity("light.cooker", ("Cooker",), area="k"),
        Entity("fan.stove", ("Stove",)),
        Entity("cover.a", ("Patio Door Blind",)),
        Entity("cover.b", ("Balcony Door",), "curtain"),
        Entity("cover.c", ("Velux",), "blind", "g"),
        Entity("cover.d", ("Side Shutter",), "garage"),
        Entity("lock.a", ("Snug",), area="s"),
        Entity("lock.b", ("Shed",)),
        Entity("lock.c", ("Attic Door",), area="a"),
    ),
    (
        Place("k", ("Kitchen",)),
        Place("g", ("Garage",)),
        Place("s", ("Snug",)),
        Place("a", ("Top",)),
    ),
)


@pytest.fixture(scope="module")
def assisted(tmp_path_factory):
    path = write_intents(
        tmp_path_factory.mktemp("risk"),
        intents={
            "HassTurnOn": {"data": [{"sentences": ["wake the {area}"]}]},
            "HassTurnOff": {"data": [{"sentences": ["let the {room:area} go"]}]},
            "Start": {"data": [{"sentences": ["get {name} going"]}]},
        },
        lists={"room": {"values": [{"in": "top", "risk": "low"}]}},
        risks={"snug": "low", "shed": "low", "kitchen": "low"},
    )
    return Recognizer(path, assist=Assist(HOME, stock_sentences=True)).engine


@pytest.mark.parametrize(
    ("text", "is_asked"),
    [
        *((t, True) for t in ("turn on the oven", "turn on bertha", "wake the kitchen")),
        *((t, True) for t in ("unlock the snug", "let the top go", "open the side shutter")),
        *((t, True) for t in ("get bertha going", "get oven going")),
        *((t, False) for t in ("turn off the oven", "turn on the kettle", "turn on the stove")),
        *((t, False) for t in ("turn on the oven light", "turn on the cooker", "get cooker going")),
        *((t, False) for t in ("open the patio door blind", "open the balcony door")),
        ("set the kitchen temperature to twenty degrees", False),
        *((t, False) for t in ("open the blinds in the garage", "unlock the shed")),
        *((t, False) for t in ("turn on the lights in the kitchen", "turn on light garage")),
    ],
)
def test_home_assistants_entities(assisted, text, is_asked):
    assert stakes_of(assisted.decoder.grammar, text).confirm == is_asked


def test_check_lists_the_entities_that_ask(assisted):
    found = [one.data for one in Review(assisted).findings() if one.kind == ASKS]
    assert {(one["intent"], one["entity"]) for one in found if "entity" in one} == {
        *(("HassTurnOn", id_) for id_ in ("switch.a", "switch.hob", "cover.d")),
        *(("HassTurnOff", id_) for id_ in ("lock.a", "lock.c")),
        ("HassSetPosition", "cover.d"),
    }
    said = {one.get("sentence") for one in found}
    assert said >= {"wake the kitchen", "let the top go", "get bertha going"}


def test_check_lists_just_what_trying_every_sentence_finds(tmp_path):
    lists = {
        "action": ["open", "close", "start", "stop", "unlock"],
        "room": ["kitchen", "snug", "den", "garage"],
        "thing": ["door", "door blind", "oven", "oven light", "kettle", "safe", "box"],
    }
    path = write_intents(
        tmp_path,
        ["{action} [the] {room} {thing} [now]"],
        lists={name: {"values": values} for name, values in lists.items()},
        risks={"safe": "high", "kitchen": "low", "den door": "low"},
    )
    grammar = compile_grammar(vocabulary := load_intents([path]))
    every = itertools.product(*lists.values())
    asked = [said for said in every if stakes_of(grammar, " ".join(said)).confirm]
    listed = [tuple(command.slots.values()) for command in asking.own_commands(vocabulary)]
    assert (sorted(listed), len(asked) > 40) == (sorted(asked), True)


def test_check_shows_them_all_with_recordings_and_long_lists(tmp_path):
    path = write_intents(
        tmp_path,
        intents={
            "Unlock": {"data": [{"sentences": ["unlock {few}", "release the lock of {many}"]}]},
            "OpenGate": {"data": [{"recordings": write_takes(tmp_path, "a", FIRST)}]},
            "Shop": {"confirm": True, "data": [{"sentences": ["order milk"]}]},
            "Disarm": {"confirm": False, "data": [{"sentences": ["disarm the alarm"]}]},
        },
        lists={
            name: {"values": [f"{name} {n}" for n in range(size)]}
            for name, size in (("few", 15), ("many", 60))
        },
    )
    lines = uvplugin("check", "--intents", path, cwd=tmp_path, text=True).stdout.splitlines()
    shown = "\n".join(line for line in lines if "asks first" in line)
    assert (shown.count("unlock few"), shown.count("\n") + 1) == (15, 18)
    assert all(part in shown for part in ("lock of {many}", "OpenGate", "Shop always"))
