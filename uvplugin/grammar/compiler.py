"""Compiles word automata into one graph of CTC states."""

import dataclasses
import functools
import hashlib
import json
from collections.abc import Sequence
from typing import Any

from uvplugin.acoustic.phones import NO_PHONE
from uvplugin.errors import InputError
from uvplugin.grammar import templates
from uvplugin.grammar.automaton import TooLargeError, ends_alike, minimised
from uvplugin.grammar.cache import cached
from uvplugin.grammar.clauses import ANY_SPEECH, CLOSERS, OPENERS, Phrases
from uvplugin.grammar.decoys import MENTIONS, NEGATIONS, OPPOSITES
from uvplugin.grammar.grammar import FIRST_RECORDING, OTHER_SPEECH, Grammar, OutputLabel, Stop
from uvplugin.grammar.intents import Block, IntentSet, Recording
from uvplugin.grammar.lists import read_template
from uvplugin.grammar.phone_tree import PhoneTree
from uvplugin.grammar.templates import DECOY, Slot, Value, Words
from uvplugin.lexicon.lexicon import Lexicon
from uvplugin.lexicon.variants import VARIANT_LOG_WEIGHT, variants
from uvplugin.search.graph import START, GraphBuilder
from uvplugin.yaml_schema.node import data_node

MAX_GRAPH_STATES = 3_000_000
MAX_RECORDINGS = 500
# With a free choice at each turn, some string of a long list's calls would fit any mumbled talk.
FURTHER_CALL_LOG_WEIGHT = -3.0


def compile_grammar(intent_set: IntentSet) -> Grammar:
    """Each path is one command, with nothing but silence and skip words around it.

    The stock sentences are compiled by themselves, so that editing the user's does not repeat that.
    """

    def part(blocks: list[Block]) -> Grammar:
        return cached(intent_set, blocks, lambda: _Compiler(intent_set).compile(blocks, False))

    own = [block for block in intent_set.blocks if not block.is_stock]
    stock = [block for block in intent_set.blocks if block.is_stock]
    return functools.reduce(Grammar.beside, map(part, [own, stock] if stock else [own]))


def compile_spotter(intent_set: IntentSet, blocks: list[Block]) -> Grammar:
    """Each path is a typed sentence of these blocks, with any speech around it."""
    if all(block.intent.call for block in blocks):  # what leads into a call is read apart from it
        intent_set = dataclasses.replace(intent_set, skip_words=[])
    return _Compiler(intent_set).compile(blocks, spotting=True)


def compile_context(*parts: Phrases) -> Grammar:
    """Each path is these parts in turn, and is no command."""
    return _Compiler(IntentSet()).compile_context(parts)


def _meaning(*parts: Any) -> int:
    """Shares are summed, so the order in which slots are said does not matter."""
    return int.from_bytes(hashlib.blake2b(json.dumps(parts).encode(), digest_size=8).digest())


class _Compiler:
    def __init__(self, intent_set: IntentSet) -> None:
        self._intent_set = intent_set
        self._lexicon = Lexicon(intent_set.pronunciations)
        self._builder = GraphBuilder()
        self._labels: dict[OutputLabel, int] = {}
        self._recordings: dict[Recording, int] = {}
        self._lists: dict[Slot, int] = {}
        self._skip_entry: int | None = None
        self._after: int | None = None
        self._calls: dict[str, int] = {}  # for each call for help, an entry to its sentences alone

    def compile(self, blocks: list[Block], spotting: bool) -> Grammar:
        builder, lexicon = self._builder, self._lexicon
        before = builder.emitting(OTHER_SPEECH if spotting else NO_PHONE, START)
        if spotting:
            self._after = builder.emitting(OTHER_SPEECH)
            builder.final(self._after)
        ready, urgent, ordinary = builder.silent(START, before), builder.silent(), builder.silent()
        are_requests = self._intent_set.are_requests and not spotting
        try:
            if skip_words := self._intent_set.skip_words:
                self._skip_entry = self._add(templates.phrases(skip_words, lexicon))
            self._calls = {b.intent.name: builder.silent(urgent) for b in blocks if b.intent.call}
            for name, call in self._calls.items():
                self._sentences([b for b in blocks if b.intent.name == name], call)
            self._sentences([b for b in blocks if b.intent.urgent and not b.intent.call], urgent)
            self._sentences([b for b in blocks if not b.intent.urgent], ordinary, are_requests)
        except TooLargeError as error:
            files = ", ".join(sorted({str(block.sentences[0].source.path) for block in blocks}))
            message = f"{files}: too large to compile; expected shorter lists or simpler sentences"
            raise InputError(message) from error
        if not spotting:
            negated = self._then(ready, self._phrases(list(map(" ".join, NEGATIONS)), DECOY))
            builder.connect(negated, urgent)
            builder.connect(negated, ordinary)
        if not spotting and self._calls:
            mentioned = self._then(ready, self._phrases(MENTIONS, DECOY))
            for call in self._calls.values():
                builder.connect(mentioned, call)
        builder.connect(ready, urgent)
        if are_requests:  # an urgent command needs no fillers, as the spotter finds it after any
            ready = builder.silent(ready)
            builder.connect(self._fillers(ready, OPENERS), ready)
        builder.connect(ready, ordinary)
        return Grammar(builder.build(), list(self._labels), list(self._recordings))

    def compile_context(self, parts: Sequence[Phrases]) -> Grammar:
        builder = self._builder
        ready = builder.silent(START, builder.emitting(NO_PHONE, START))
        for part in parts:
            if part == ANY_SPEECH:
                ready = builder.silent(ready, builder.emitting(OTHER_SPEECH, ready))
                continue
            words = self._phrases(part.templates)
            if part.is_repeated:
                ready = builder.silent(ready)
                builder.connect(self._then(ready, words), ready)
            else:
                ready = self._then(ready, words)
        builder.final(ready)
        return Grammar(builder.build(), list(self._labels), [])

    def _sentences(self, blocks: list[Block], source: int, are_requests: bool = False) -> None:
        if blocks:
            words = templates.sentences(blocks, self._lexicon)
            self._builder.connect(source, self._add(words, True, are_requests))

    def _phrases(self, texts: Sequence[str], outcome: Value | None = None) -> int:
        parsed = (read_template(data_node("the built-in phrases", text)) for text in texts)
        return self._add(templates.phrases(parsed, self._lexicon, outcome))

    def _fillers(self, source: int, words: dict[str, float]) -> int:
        """The state after one of them. They have no variants, or "and" would be heard in "un-"."""
        builder = self._builder
        tree = PhoneTree(builder, builder.silent(source, label=self._label(None)))
        said = builder.silent()
        for word, nats in words.items():
            end, label = self._word(word, tree, is_exact=True), self._label(Stop(None, False, nats))
            builder.connect(builder.silent(end, label=label, log_weight=-nats), said)
        return builder.silent(said, builder.emitting(NO_PHONE, said))

    def _then(self, source: int, entry: int) -> int:
        """The state after the phrases at ``entry`` and any silence."""
        builder = self._builder
        said = builder.silent()
        builder.call(source, entry, said)
        return builder.silent(said, builder.emitting(NO_PHONE, said))

    def _add(self, words: Words, is_sentence: bool = False, is_request: bool = False) -> int:
        """Returns the entry. Between words, each state has an arrival, a blank and a departure.

        A list is entered at a departure and left at an arrival, so that the blanks around it
        belong to its caller and no sequence of frames has two paths.
        """
        builder = self._builder
        states = minimised(words.determinised())
        arrivals = [builder.silent() for _ in states]
        departures = []

        @functools.cache
        def leads_to_value(index: int) -> bool:
            """A number is over although a larger one, outside the range, begins like it."""
            outcomes, targets = states[index].outcomes, states[index].arcs.values()
            return any(o is not DECOY for o in outcomes) or any(map(leads_to_value, targets))

        for state, arrival in zip(states, arrivals, strict=True):
            if len(builder) > MAX_GRAPH_STATES:
                raise TooLargeError
            departure = arrival
            if is_sentence or state.arcs:
                departure = builder.silent(arrival, builder.emitting(NO_PHONE, arrival))
            departures.append(departure)
            if is_sentence and self._skip_entry is not None:
                builder.call(departure, self._skip_entry, arrival, self._label(None))
            goes_on = any(is_sentence or leads_to_value(to) for to in state.arcs.values())
            end = departure if is_sentence else arrival
            if is_request and state.outcomes:
                end = builder.silent(end, self._fillers(end, CLOSERS))
            for outcome in state.outcomes:
                self._stop(end, Stop(outcome, goes_on))
            tree = PhoneTree(builder, departure)
            for symbol, target in state.arcs.items():
                if isinstance(symbol, Slot):
                    entry = self._list_entry(symbol)
                    builder.call(departure, entry, arrivals[target], self._label(None))
                    continue
                if isinstance(symbol, Recording):
                    builder.connect(self._mark(symbol, departure), arrivals[target])
                    continue
                builder.connect(self._word(symbol, tree), arrivals[target])
                opposite = OPPOSITES.get(symbol)
                if opposite and not ends_alike(states, target, state.arcs.get(opposite)):
                    said = self._word(opposite, tree)
                    label = self._label(Stop(DECOY, False))
                    decoy = builder.silent(said, label=label, meaning=_meaning("opposite"))
                    builder.connect(decoy, arrivals[target])
        return departures[0]

    def _word(self, word: str, tree: PhoneTree, is_exact: bool = False) -> int:
        readings = self._lexicon.pronunciations(word)
        ends = list(map(tree.last_state, readings))
        if not is_exact and (others := variants(word, readings)):
            lasts = map(tree.last_state, others)
            ends.append(self._builder.silent(*lasts, log_weight=VARIANT_LOG_WEIGHT))
        return self._builder.silent(*ends, label=self._label(word))

    def _mark(self, recording: Recording, source: int) -> int:
        column = self._recordings.setdefault(recording, FIRST_RECORDING + len(self._recordings))
        if len(self._recordings) > MAX_RECORDINGS:
            raise recording.source.error(f"expected at most {MAX_RECORDINGS} recorded phrases")
        heard = self._builder.emitting(column, source)
        return self._builder.silent(heard, label=self._label(recording))

    def _stop(self, source: int, stop: Stop) -> None:
        builder, label = self._builder, self._label(stop)
        match stop.outcome:
            case Block(intent=intent, slots=slots):
                meaning = _meaning(intent.name) + sum(_meaning(*slot) for slot in slots.items())
                end = builder.silent(source, label=label, meaning=meaning)
                builder.final(end)
                if intent.call:  # "help, help me, I can't get up!"
                    again = builder.silent(source, log_weight=FURTHER_CALL_LOG_WEIGHT)
                    builder.connect(again, self._calls[intent.name])
                if self._after is not None:
                    builder.connect(end, self._after)
            case Value(slot=slot, out=out):
                builder.leave(
                    source,
                    label=label,
                    meaning=_meaning(slot, out) if slot or stop.outcome is DECOY else 0,
                )
            case None:
                builder.leave(source, label=label)

    def _list_entry(self, slot: Slot) -> int:
        if slot not in self._lists:
            self._lists[slot] = self._add(templates.slot_values(slot, self._lexicon))
        return self._lists[slot]

    def _label(self, label: OutputLabel) -> int:
        return self._labels.setdefault(label, len(self._labels))
