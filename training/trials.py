"""Held-out speech, and random vocabularies that hold what was said, nearly hold it, or do not."""

import collections
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from hassil.expression import TextChunk
from numpy.random import Generator

from training.augment import Augmenter
from training.corpora import RESERVED_WORDS
from training.examples import cut, pauses
from training.store import Utterance
from uvplugin.acoustic.features import log_mel
from uvplugin.acoustic.network import PhoneModel, PhoneScores
from uvplugin.grammar.compiler import compile_grammar
from uvplugin.grammar.grammar import Grammar
from uvplugin.grammar.intents import Block, Intent, Scope, Template, Vocabulary
from uvplugin.yamlfile import NOTHING, Node

SHARES = {
    "common_voice": 30,
    "librispeech": 22,
    "speechocean": 10,
    "an4": 8,
    "speech_commands": 6,
    "precise": 8,
}
NOISE_SHARE = 0.1
MAX_WORDS = 14
PAUSE_TICKS = 4
_NO_SOURCE = Node(Path(), NOTHING)


class Sample(NamedTuple):
    words: list[str]
    scores: PhoneScores
    speaker: str


class Trial(NamedTuple):
    kind: str  # see PRIORS in fit_verifier.py
    grammar: Grammar  # each intent is named by its sentence


def samples(
    rng: Generator, utterances: Sequence[Utterance], noise: Path, model: PhoneModel, count: int
) -> Iterator[Sample]:
    """Phrases that end at a pause and mostly begin at one, as commands do."""
    spans: dict[str, list[tuple[Utterance, int, int]]] = collections.defaultdict(list)
    for utterance in utterances:
        quiet = [ticks >= PAUSE_TICKS for ticks in pauses(utterance)]
        for last in np.flatnonzero(quiet[1:]).tolist():
            for first in range(max(0, last + 1 - MAX_WORDS), last + 1):
                words = utterance.words[first : last + 1]
                is_reserved = first == last and words[0].text in RESERVED_WORDS
                if words[-1].bounds[-1] - words[0].bounds[0] >= 28 and not is_reserved:
                    repeats = 8 if quiet[first] else 2 * (first == last)
                    spans[utterance.corpus] += [(utterance, first, last)] * repeats
    augmenter = Augmenter(rng, noise, utterances)
    corpora = [name for name in SHARES if spans[name]]
    shares = np.array([SHARES[name] for name in corpora])
    for corpus in rng.choice(corpora, count, p=shares / shares.sum()).tolist():
        utterance, first, last = spans[corpus][rng.integers(len(spans[corpus]))]
        speech = cut(utterance, first, last, 25)
        sound, said = speech.samples, [word.text for word in speech.words]
        if rng.random() < NOISE_SHARE:  # a knock, or a scrap of a word, between silences
            length = rng.integers(300, 2400)
            scrap = sound[rng.integers(len(sound) - length) :][:length]
            sound = (
                scrap
                if rng.random() < 0.5
                else augmenter.noise(int(length) if rng.random() < 0.5 else 8000)
            )
            sound, said = np.pad(sound * np.hanning(len(sound)).astype(np.float32), 2400), []
        heard = augmenter.damage(np.pad(sound, rng.integers(400, 2400, 2)), 0.7)
        scores = model.scores(augmenter.colour(log_mel(heard)))
        yield Sample(said, scores, utterance.speaker)


def grammar_of(sentences: Sequence[str]) -> Grammar:
    blocks = [
        Block(Intent(text), [Template(TextChunk(text), _NO_SOURCE)], {}, Scope())
        for text in dict.fromkeys(sentences)
    ]
    return compile_grammar(Vocabulary(blocks=blocks))


class Vocabularies:
    def __init__(self, rng: Generator, utterances: Sequence[Utterance]) -> None:
        self._rng = rng
        self._sentences = [[w.text for w in u.words] for u in utterances if len(u.words) > 3]
        words = [word for u in utterances for word in u.words if word.text.isalpha()]
        counts = collections.Counter(word.text for word in words)
        self._phones = {word.text: tuple(word.phones) for word in words}
        self._common = [word for word, _ in counts.most_common(3000)[20:] if len(word) > 1]
        # Words one phone apart meet under some key with a phone struck out.
        self._alike = collections.defaultdict(list)
        for word in self._common:
            for key in self._keys(self._phones[word]):
                self._alike[key].append(word)
        self._unrelated = [self._sentences_like(size) for size in (1, 3, 10, 30, 100) * 8]
        self._grammars = [grammar_of(sentences) for sentences in self._unrelated]

    def trials(self, words: list[str]) -> Iterator[Trial]:
        rng, said = self._rng, " ".join(words)
        kind = "noise" if not words else "other_word" if len(words) < 3 else "other_sentence"
        for index in rng.choice(len(self._grammars), 4, replace=False):
            if said not in self._unrelated[index]:
                yield Trial(kind, self._grammars[index])
        if not words:
            return
        others = [self._phrase(len(words)) for _ in range(rng.integers(6))]
        rivals = [self._changed(words) for _ in range(rng.choice([0, 1, 2, 4, 8]))]
        yield Trial("command", grammar_of([said, *others, *rivals]))
        for n_rivals in (1, 3):
            near = [self._changed(words) for _ in range(n_rivals)]
            yield Trial("near_miss", grammar_of([s for s in near + others if s != said]))

    @staticmethod
    def _keys(phones: tuple[str, ...]) -> list[tuple[str, ...]]:
        return [phones, *(phones[:at] + phones[at + 1 :] for at in range(len(phones)))]

    def _word(self) -> str:
        return self._common[int(len(self._common) * self._rng.random() ** 2)]

    def _phrase(self, n_words: int) -> str:
        if n_words == 1:
            return self._word()
        sentence = self._sentences[self._rng.integers(len(self._sentences))]
        return " ".join(sentence[self._rng.integers(max(1, len(sentence) - n_words)) :][:n_words])

    def _sentences_like(self, size: int) -> list[str]:
        return [self._phrase(n) for n in self._rng.choice([1, 1, 1, 2, 2, 3, 4, 6], size)]

    def _changed(self, words: list[str]) -> str:
        """With one word swapped, dropped or added, or an end cut off."""
        rng, words = self._rng, list(words)
        at, change = int(rng.integers(len(words))), rng.random()
        phones = self._phones.get(words[at], ())
        alike = [
            w for key in self._keys(phones) for w in self._alike[key] if self._phones[w] != phones
        ]
        if change < 0.12 and alike and len(words[at]) > 1:
            words[at] = alike[rng.integers(len(alike))]
        elif change < 0.6:
            words[at] = self._word() if (new := self._word()) == words[at] else new
        elif change < 0.75 or len(words) == 1:
            words.insert(int(rng.choice([at, len(words)])), self._word())
        elif change < 0.85 and len(phones) > 2:
            del words[at]
        else:
            at = int(rng.integers(1, len(words)))
            words = words[:at] if rng.random() < 0.5 else words[at:]
        return " ".join(words)
