"""Word automata to one graph of CTC states, and that graph's paths back to commands."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from uvplugin.acoustic.phones import NO_PHONE, PHONES, Pronunciation
from uvplugin.errors import InputError
from uvplugin.grammar import templates
from uvplugin.grammar.automaton import TooLargeError
from uvplugin.grammar.decoys import NEGATIONS, OPPOSITES
from uvplugin.grammar.intents import Block, Intent, Recording, Risk, Vocabulary
from uvplugin.grammar.lexicon import SUFFIX_S, Lexicon
from uvplugin.grammar.phone_tree import PhoneTree
from uvplugin.grammar.templates import DECOY, Slot, Value, Words
from uvplugin.grammar.variants import VARIANT_LOG_WEIGHT, variants
from uvplugin.search.graph import START, Graph, GraphBuilder
from uvplugin.search.viterbi import Path

MAX_GRAPH_STATES = 3_000_000
MAX_RECORDINGS = 500
OTHER_SPEECH = len(PHONES)  # the column that a spotting graph scores surrounding talk from
FIRST_MARK = OTHER_SPEECH + 1  # from here, a column for each recording says where it was heard


class Stop(NamedTuple):
    """The end of a sentence, a list value or a skip word."""

    outcome: Block | Value | None
    can_go_on: bool


class SpokenWord(NamedTuple):
    text: str
    phones: Pronunciation
    recording: Recording | None = None  # such a word has no phones


@dataclass(frozen=True)
class Command:
    """What one path through the graph says."""

    intent: Intent
    slots: dict[str, Any]
    value_risks: list[Risk]
    words: list[SpokenWord]
    can_go_on: bool
    is_decoy: bool
    is_recorded: bool  # as a whole, not just a list value in it

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words).replace(f" {SUFFIX_S}", SUFFIX_S)

    @property
    def meaning(self) -> str:
        return meaning_of(self.intent.name, self.slots)

    @property
    def typed_words(self) -> list[SpokenWord]:
        return [word for word in self.words if word.recording is None]


def meaning_of(intent: str, slots: dict[str, Any]) -> str:
    """Equal for commands that do the same."""
    return json.dumps([intent, slots], sort_keys=True)


@dataclass(frozen=True)
class Grammar:
    graph: Graph
    labels: Sequence[str | Recording | Stop]
    recordings: Sequence[Recording]  # in the order of their columns

    def command(self, path: Path) -> Command:
        phones = [(start, p) for p, start, _ in path.segments.tolist() if 0 < p < OTHER_SPEECH]
        words: list[SpokenWord] = []
        values: list[Value] = []
        can_go_on, word_start = False, 0
        for index, frame in path.labels:
            if isinstance(label := self.labels[index], str):
                said = tuple(phone for start, phone in phones if word_start <= start < frame)
                words.append(SpokenWord(label, said))
                can_go_on, word_start = False, frame
            elif isinstance(label, Recording):
                words.append(SpokenWord(label.text, (), label))
                can_go_on, word_start = False, frame
            else:
                can_go_on |= label.can_go_on
                if isinstance(label.outcome, Value):
                    values.append(label.outcome)
        assert isinstance(label, Stop) and isinstance(label.outcome, Block)
        block = label.outcome
        slots = block.slots | {value.slot: value.out for value in values if value is not DECOY}
        risks = [value.risk for value in values if value.risk]
        is_recorded = any(word.recording is one for word in words for one in block.sentences)
        return Command(block.intent, slots, risks, words, can_go_on, DECOY in values, is_recorded)


def compile_grammar(vocabulary: Vocabulary) -> Grammar:
    """Each path is one command, with nothing but silence and skip words around it."""
    return _Compiler(vocabulary).compile(vocabulary.blocks, spotting=False)


def compile_spotter(vocabulary: Vocabulary) -> Grammar | None:
    """Each path is a typed urgent command, with any speech before and after it."""
    urgent = [block for block in vocabulary.blocks if block.intent.urgent]
    return _Compiler(vocabulary).compile(urgent, spotting=True) if urgent else None


def _meaning(*parts: Any) -> int:
    """Shares are summed, so the order in which slots are said does not matter."""
    return int.from_bytes(hashlib.blake2b(json.dumps(parts).encode(), digest_size=8).digest())


class _Compiler:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._lexicon = Lexicon(vocabulary.pronunciations)
        self._builder = GraphBuilder()
        self._labels: dict[str | Recording | Stop, int] = {}
        self._marks: dict[Recording, int] = {}
        self._lists: dict[Slot, int] = {}
        self._skip_entry: int | None = None
        self._after: int | None = None

    def compile(self, blocks: list[Block], spotting: bool) -> Grammar:
        builder, lexicon = self._builder, self._lexicon
        before = builder.emitting(OTHER_SPEECH if spotting else NO_PHONE, START)
        if spotting:
            self._after = builder.emitting(OTHER_SPEECH)
            builder.final(self._after)
        try:
            if skip_words := self._vocabulary.skip_words:
                self._skip_entry = self._add(templates.phrases(skip_words, lexicon))
            entry = self._add(templates.sentences(blocks, lexicon), is_sentence=True)
        except TooLargeError as error:
            files = ", ".join(sorted({str(block.sentences[0].source.path) for block in blocks}))
            message = f"{files}: too large to compile; expected shorter lists or simpler sentences"
            raise InputError(message) from error
        ready = builder.silent(START, before)
        builder.connect(ready, entry)
        if not spotting:
            negations = Words()
            negations.end(negations.node(*(negations.chain(0, n) for n in NEGATIONS)), DECOY)
            negated = builder.silent()
            builder.call(ready, self._add(negations), negated)
            builder.connect(builder.silent(negated, builder.emitting(NO_PHONE, negated)), entry)
        return Grammar(builder.build(), list(self._labels), list(self._marks))

    def _add(self, words: Words, is_sentence: bool = False) -> int:
        """Returns the entry. Between words, each state has an arrival, a blank and a departure.

        A list is entered at a departure and left at an arrival, so that the blanks around it
        belong to its caller and no sequence of frames has two paths.
        """
        builder = self._builder
        states = words.determinised()
        arrivals = [builder.silent() for _ in states]
        departures = []
        for state, arrival in zip(states, arrivals, strict=True):
            if len(builder) > MAX_GRAPH_STATES:
                raise TooLargeError
            departure = arrival
            if is_sentence or state.arcs:
                departure = builder.silent(arrival, builder.emitting(NO_PHONE, arrival))
            departures.append(departure)
            if is_sentence and self._skip_entry is not None:
                builder.call(departure, self._skip_entry, arrival)
            for outcome in state.outcomes:
                self._stop(departure if is_sentence else arrival, Stop(outcome, bool(state.arcs)))
            tree = PhoneTree(builder, departure)
            for symbol, target in state.arcs.items():
                if isinstance(symbol, Slot):
                    builder.call(departure, self._list_entry(symbol), arrivals[target])
                    continue
                if isinstance(symbol, Recording):
                    builder.connect(self._mark(symbol, departure), arrivals[target])
                    continue
                builder.connect(self._word(symbol, tree), arrivals[target])
                if (opposite := OPPOSITES.get(symbol)) and opposite not in state.arcs:
                    said = self._word(opposite, tree)
                    label = self._label(Stop(DECOY, False))
                    decoy = builder.silent(said, label=label, meaning=_meaning("opposite"))
                    builder.connect(decoy, arrivals[target])
        return departures[0]

    def _word(self, word: str, tree: PhoneTree) -> int:
        readings = self._lexicon.pronunciations(word)
        ends = list(map(tree.last_state, readings))
        if others := variants(word, readings):
            lasts = map(tree.last_state, others)
            ends.append(self._builder.silent(*lasts, log_weight=VARIANT_LOG_WEIGHT))
        return self._builder.silent(*ends, label=self._label(word))

    def _mark(self, recording: Recording, source: int) -> int:
        column = self._marks.setdefault(recording, FIRST_MARK + len(self._marks))
        if len(self._marks) > MAX_RECORDINGS:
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
                if self._after is not None:
                    builder.connect(end, self._after)
            case Value(slot=slot, out=out):
                builder.leave(source, label=label, meaning=_meaning(slot, out))
            case None:
                builder.leave(source)

    def _list_entry(self, slot: Slot) -> int:
        if slot not in self._lists:
            self._lists[slot] = self._add(templates.slot_values(slot, self._lexicon))
        return self._lists[slot]

    def _label(self, label: str | Recording | Stop) -> int:
        return self._labels.setdefault(label, len(self._labels))
