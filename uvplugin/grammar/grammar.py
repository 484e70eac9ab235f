"""Holds a compiled graph, and turns a path through it back into a command."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from uvplugin.acoustic.phones import PHONES
from uvplugin.grammar.command import Command, SpokenWord
from uvplugin.grammar.intents import Block, Recording
from uvplugin.grammar.templates import DECOY, Value
from uvplugin.search.graph import NO_LABEL, Graph, either
from uvplugin.search.viterbi import BestPath

OTHER_SPEECH = len(PHONES)  # the column that a spotting graph scores surrounding talk from
FIRST_RECORDING = OTHER_SPEECH + 1  # from here, a column for each recording says where it was heard


class Stop(NamedTuple):
    """The end of a sentence, a list value or a skip word."""

    outcome: Block | Value | None
    can_go_on: bool
    filler_nats: float = 0.0  # what the path paid, if this ends a filler


OutputLabel = str | Recording | Stop | None  # None: a list value or a skip word begins


@dataclass(frozen=True)
class Grammar:
    graph: Graph
    labels: Sequence[OutputLabel]
    recordings: Sequence[Recording]  # in the order of their columns

    def command(self, path: BestPath) -> Command:
        phones = [(start, p) for p, start, _ in path.segments.tolist() if 0 < p < OTHER_SPEECH]
        words: list[SpokenWord] = []
        values: list[Value] = []
        can_go_on, word_start, first = False, 0, 0
        for index, frame in path.labels:
            match label := self.labels[index]:
                case str():
                    said = tuple(phone for start, phone in phones if word_start <= start < frame)
                    words.append(SpokenWord(label, said))
                    can_go_on, word_start = False, frame
                case Recording():
                    words.append(SpokenWord(label.text, (), label))
                    can_go_on, word_start = False, frame
                case None:
                    first = len(words)
                case Stop(outcome=None):
                    skipped = (word._replace(is_skipped=True) for word in words[first:])
                    words[first:] = [w._replace(filler_nats=label.filler_nats) for w in skipped]
                case Stop(outcome=outcome):
                    can_go_on |= label.can_go_on
                    if isinstance(outcome, Value):
                        values.append(outcome)
                        words[first:] = [word._replace(slot=outcome.slot) for word in words[first:]]
        assert isinstance(label, Stop) and isinstance(label.outcome, Block)
        block = label.outcome
        context = {key: item for value in values for key, item in value.context.items()}
        slots = block.slots | {value.slot: value.out for value in values if value.slot is not None}
        # Only the area can still come from the host.
        is_decoy = DECOY in values or bool(block.conditions.required.keys() - {"area", *context})
        risks = [(value.slot, value.risk) for value in values if value.risk]
        return Command(block, slots, context, risks, words, can_go_on, is_decoy)

    def beside(self, other: "Grammar") -> "Grammar":
        """Returns the union of the two grammars."""
        recordings = list(dict.fromkeys([*self.recordings, *other.recordings]))
        columns, labels = other.graph.columns.copy(), other.graph.labels
        marks = FIRST_RECORDING + np.array(list(map(recordings.index, other.recordings)), np.int32)
        is_recording = columns >= FIRST_RECORDING
        columns[is_recording] = marks[columns[is_recording] - FIRST_RECORDING]
        moved = dataclasses.replace(
            other.graph,
            columns=columns,
            labels=np.where(labels == NO_LABEL, labels, labels + len(self.labels)),
            n_columns=int(columns.max()) + 1,
        )
        return Grammar(either(self.graph, moved), [*self.labels, *other.labels], recordings)
