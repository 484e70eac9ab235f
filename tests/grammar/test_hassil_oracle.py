"""Our graph and hassil agree, on sentences drawn from either."""

import itertools
import random

import hassil
import home_assistant_intents
import pytest
import yaml
from hassil.expression import Alternative, Group, ListReference, Permutation, RuleReference
from hassil.intents import RangeSlotList, TextSlotList, WildcardSlotList
from hassil.sample import sample_intents

from benchmarks.house import house
from tests.helpers import ideal_scores
from uvplugin.decode.nbest import graph_scores
from uvplugin.grammar.command import meaning_of
from uvplugin.grammar.compiler import compile_grammar
from uvplugin.grammar.loader import Assist, load_intents
from uvplugin.grammar.wordings import Wordings
from uvplugin.lexicon.lexicon import Lexicon
from uvplugin.lexicon.normalize import spoken_forms
from uvplugin.search.viterbi import search

WORDS = ["bring", "carry", "window", "garden", "purple", "kettle", "jump", "music", "river"]


def ours(grammar, words, area=None, spelt_so=True):
    """Every meaning that the graph has for these words, or for any that sound the same."""
    loglik = graph_scores(grammar, ideal_scores(" ".join(words)).ctc)
    paths = search(grammar.graph, loglik, 32, 6).paths
    same = (grammar.command(path) for path in paths if path.score > -1)
    same = (c for c in same if not spelt_so or tuple(words) == tuple(w.text for w in c.words))
    placed = filter(None, (c.placed(area) for c in same if not c.is_decoy))
    return {meaning_of(command.intent.name, command.slots) for command in placed}


def theirs(intents, text, **options):
    def plain(value):
        return int(value) if isinstance(value, float) and value.is_integer() else value

    return {
        meaning_of(found.intent.name, {n: plain(e.value) for n, e in found.entities.items()})
        for found in hassil.recognize_all(text, intents, language="en", **options)
        if not any(entity.is_wildcard for entity in found.entities.values())
    }


def random_template(rng, slots, depth=0):
    """Each of ``slots`` comes at most once."""

    def inner():
        return random_template(rng, slots, depth + 1)

    def part():
        kind = rng.randrange(8) if depth < 2 else 0
        if kind == 2 and slots:
            return slots.pop()
        makers = {
            3: lambda: f"({inner()}|{inner()})",
            4: lambda: f"[{inner()}]",
            5: lambda: f"({inner()};{inner()})",
            6: lambda: f"{rng.choice(WORDS)}[s]",
        }
        return makers.get(kind, lambda: rng.choice(WORDS))()

    return " ".join(part() for _ in range(rng.randint(1, 3 - depth)))


def random_document(rng):
    def block():
        slots = rng.sample(["{thing}", "{thing:other}", "{level}", "{2..8,3:count}", "<rule>"], 5)
        fixed = rng.choice([{}, {"mode": "eco"}, {"size": 0}])
        return {"sentences": [f"{rng.choice(WORDS)} {random_template(rng, slots)}"], "slots": fixed}

    values = [
        "lamp",
        "desk fan",
        {"in": "(sofa|couch) [lamp]", "out": "seat"},
        {"in": "hob", "out": 0},
    ]
    return {
        "language": "en",
        "intents": {name: {"data": [block(), block()]} for name in "AB"},
        "expansion_rules": {"rule": random_template(rng, [], 1)},
        "lists": {
            "thing": {"values": values},
            "level": {"range": {"from": 0, "to": 20, "step": 5}},
        },
    }


def words_of(text):
    return [word for token in text.split() for word in spoken_forms(token)[0]]


@pytest.mark.parametrize("seed", range(25))
def test_random_templates(tmp_path, seed):
    rng = random.Random(seed)
    (path := tmp_path / "a.yaml").write_text(yaml.safe_dump(document := random_document(rng)))
    vocabulary, intents = load_intents([path]), hassil.Intents.from_dict(document)
    grammar, wordings = compile_grammar(vocabulary), Wordings(vocabulary.blocks, Lexicon({}))
    for words in (wordings.sample(rng) for _ in range(20)):
        assert ours(grammar, words) == theirs(intents, " ".join(words)) != set(), words
    intents.slot_lists["2..8,3"] = RangeSlotList(None, 2, 8, 3)  # its sampler knows no inline range
    drawn = list(itertools.islice(sample_intents(intents, language="en"), 3000))
    for name, text in rng.sample(drawn, min(len(drawn), 20)):
        assert any(f'["{name}"' in meaning for meaning in ours(grammar, words_of(text))), text


@pytest.fixture(scope="module")
def stock():
    home = house()
    home = type(home)(home.entities[:40], home.areas[:2], home.floors)
    vocabulary = load_intents([], assist=Assist(home, stock_sentences=True))
    intents = hassil.Intents.from_dict(home_assistant_intents.get_intents("en"))
    intents.slot_lists |= {
        "name": TextSlotList.from_tuples(
            (e.names[0], e.names[0], e.context) for e in home.entities
        ),
        "area": TextSlotList.from_strings(area.names[0] for area in home.areas),
        "floor": TextSlotList.from_strings(floor.names[0] for floor in home.floors),
    }
    return vocabulary, compile_grammar(vocabulary), intents


def test_our_stock_sentences_mean_the_same_to_hassil(stock):
    vocabulary, grammar, intents = stock
    rng, wordings, n_compared = random.Random(0), Wordings(vocabulary.blocks, Lexicon({})), 0
    for words in filter(None, (wordings.sample(rng, n) for n in list(vocabulary.intents) * 8)):
        found = theirs(intents, " ".join(words), intent_context={"area": "Kitchen"})
        if not found and not set(words).isdisjoint(ONLY_SPOKEN):
            continue
        # The search keeps one spelling of a meaning, which may be "what's" for "whats".
        spelt, sounded = (ours(grammar, words, "Kitchen", exact) for exact in (True, False))
        assert found and spelt <= found <= sounded, words
        n_compared += 1
    assert n_compared > 150


# Ways to say a number or a name that nobody types.
ONLY_SPOKEN = {"a", "and", "oh", "point", "half", "negative", "minus", "t", "l", "hundred", "'s"}


def drawn_by_hassil(expression, intents, block, rng):
    """From hassil's own tree and lists. Its sampler lists in order, and would never get far."""

    def draw(part):
        return drawn_by_hassil(part, intents, block, rng)

    match expression:
        case Alternative(items=items):
            return draw(rng.choice(items))
        case Permutation(items=items):
            return " ".join(map(draw, rng.sample(items, len(items))))
        case Group(items=items):
            return "".join(map(draw, items))
        case RuleReference(rule_name=name):
            return draw((intents.expansion_rules | block.expansion_rules)[name].expression)
        case ListReference(list_name=name):
            bounds = expression.get_inline_range()
            values = (
                RangeSlotList(name, *bounds)
                if bounds
                else (intents.slot_lists | block.slot_lists)[name]
            )
            if isinstance(values, WildcardSlotList):
                return "\0"
            if isinstance(values, RangeSlotList):
                return str(rng.randrange(values.start, values.stop + 1, values.step))
            return draw(rng.choice(values.values).text_in)
    return expression.text


def test_hassils_stock_sentences_are_in_our_graph(stock):
    _, grammar, intents = stock
    rng, n_compared = random.Random(0), 0
    for block in (block for intent in intents.intents.values() for block in intent.data):
        for _ in range(2):
            text = drawn_by_hassil(rng.choice(block.sentences).expression, intents, block, rng)
            if "\0" in text or not theirs(intents, text, intent_context={"area": "Kitchen"}):
                continue  # a wildcard, or a name that the sentence's context rules out
            assert ours(grammar, words_of(text), "Kitchen", spelt_so=False), text
            n_compared += 1
    assert n_compared > 150
