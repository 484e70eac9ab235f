"""PocketSphinx on the same intents and pronunciations. It accepts any whole sentence it ends on."""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pocketsphinx import Decoder, Endpointer

from benchmarks.jsgf import Jsgf
from benchmarks.mixing import pcm
from uvplugin.acoustic.phones import PHONES
from uvplugin.audio import Samples
from uvplugin.grammar import templates
from uvplugin.grammar.automaton import State
from uvplugin.grammar.loader import load_intents
from uvplugin.lexicon.lexicon import Lexicon

Meaning = tuple[str | None, dict[str, Any]]


class Sphinx:
    def __init__(self, intents: Sequence[Path], bestpath: bool) -> None:
        vocabulary = load_intents(intents)
        lexicon = Lexicon(vocabulary.pronunciations)
        jsgf = Jsgf(vocabulary, lexicon)
        self._decoder = Decoder(lm=None, dict=None, bestpath=bestpath, loglevel="FATAL")
        for word in sorted(jsgf.words):
            for index, phones in enumerate(lexicon.pronunciations(word)):
                name = f"{word}({index + 1})" if index else word
                self._decoder.add_word(name, " ".join(PHONES[phone] for phone in phones), False)
        self._decoder.add_jsgf_string("commands", jsgf.text)
        self._decoder.activate_search("commands")
        self._parser = Parser(intents)

    def __call__(self, samples: Samples) -> Meaning:
        self._decoder.start_utt()
        self._decoder.process_raw(pcm(samples), full_utt=True)
        return self._end()

    def listen(self, samples: Samples) -> Iterator[Meaning]:
        """As a live stream, of which it decodes only what its own detector takes for speech."""
        endpointer, audio = Endpointer(), pcm(samples)
        for end in range(size := endpointer.frame_bytes, len(audio) + 1, size):
            was_in_speech = endpointer.in_speech
            if (speech := endpointer.process(audio[end - size : end])) is not None:
                if not was_in_speech:
                    self._decoder.start_utt()
                self._decoder.process_raw(speech)
                if not endpointer.in_speech:
                    yield self._end()
        if endpointer.in_speech:
            yield self._end()

    def _end(self) -> Meaning:
        self._decoder.end_utt()
        hypothesis = self._decoder.hyp()
        return self._parser(hypothesis.hypstr.split() if hypothesis else [])


class Parser:
    """What spoken words mean, if they are a sentence of the intents."""

    def __init__(self, intents: Sequence[Path]) -> None:
        vocabulary = load_intents(intents)
        lexicon = Lexicon(vocabulary.pronunciations)
        self._sentences = templates.sentences(vocabulary.blocks, lexicon).determinised()
        self._values = functools.cache(lambda s: templates.slot_values(s, lexicon).determinised())

    def __call__(self, words: list[str]) -> Meaning:
        for block, slots, rest in self._parses(self._sentences, 0, words):
            if not rest:
                return block.intent.name, block.slots | slots
        return None, {}

    def _parses(
        self, states: list[State[Any, Any]], at: int, words: list[str]
    ) -> Iterator[tuple[Any, dict[str, Any], list[str]]]:
        """Each outcome that a beginning of ``words`` reaches, its slots, and the words left."""
        for outcome in states[at].outcomes:
            yield outcome, {}, words
        for symbol, target in states[at].arcs.items():
            if isinstance(symbol, templates.Slot):
                for value, _, rest in self._parses(self._values(symbol), 0, words):
                    for outcome, slots, left in self._parses(states, target, rest):
                        yield outcome, {value.slot: value.out} | slots, left
            elif words[:1] == [symbol]:
                yield from self._parses(states, target, words[1:])
