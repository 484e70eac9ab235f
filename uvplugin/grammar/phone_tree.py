"""Builds the CTC states of the words that may come next, as a prefix tree."""

from uvplugin.acoustic.phones import NO_PHONE, Pronunciation
from uvplugin.search.graph import GraphBuilder


class PhoneTree:
    def __init__(self, builder: GraphBuilder, root: int) -> None:
        self._builder = builder
        self._root = root
        self._states: dict[Pronunciation, int] = {}
        self._blanks: dict[int, int] = {}

    def last_state(self, phones: Pronunciation) -> int:
        if phones not in self._states:
            sources = [self._root]
            if len(phones) > 1:
                previous = self.last_state(phones[:-1])
                if previous not in self._blanks:
                    self._blanks[previous] = self._builder.emitting(NO_PHONE, previous)
                sources = [self._blanks[previous], *([previous] * (phones[-2] != phones[-1]))]
            self._states[phones] = self._builder.emitting(phones[-1], *sources)
        return self._states[phones]
