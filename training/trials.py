"""Held-out speech, and random vocabularies that hold what was said, nearly hold it, or do not."""

import collections
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from training.augment import Augmenter, interpolate, loudness
from training.corpora import RESERVED_WORDS
from training.cuts import breaks, cut, fragment, trail_off
from training.store import TICK_SAMPLES, Utterance
from uvplugin.acoustic.features import log_mel
from uvplugin.acoustic.model import AcousticModel
from uvplugin.acoustic.scores import PhoneScores
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.confidence.features import MINOR_WORDS
from uvplugin.grammar.compiler import compile_grammar
from uvplugin.grammar.grammar import Grammar
from uvplugin.grammar.intents import Block, Intent, IntentSet, Scope
from uvplugin.grammar.lists import read_literal
from uvplugin.grammar.loader import read_intents
from uvplugin.yaml_schema.node import data_node

SHARES = {
    "common_voice": 30,
    "librispeech": 22,
    "speechocean": 8,
    "an4": 6,
    "speech_commands": 12,  # its few words were trained on, unlike a user's
    "precise": 6,
}
# Said between pauses; whole words from running speech; cut anywhere; past understanding; no words.
FORMS = {"alone": 0.5, "in_talk": 0.04, "cut": 0.24, "mumble": 0.17, "noise": 0.05}
OVER_TALK_SHARE, TRIMMED_SHARE, SLIP_SHARE = 0.1, 0.15, 0.12
FAINT_END_SHARE = 0.25
MAX_WORDS, MIN_TICKS = 14, 22

Span = tuple[Utterance, int, int]


class Sample(NamedTuple):
    form: str
    words: list[str]
    scores: PhoneScores
    speaker: str


class Trial(NamedTuple):
    kind: str  # see PRIORS in fit_verifier.py
    grammar: Grammar  # each intent is named by its sentence
    meant: str | None = None


def spans(utterances: Sequence[Utterance]) -> dict[tuple[bool, str], list[Span]]:
    """By whether they stand between pauses, and by corpus."""
    found: dict[tuple[bool, str], list[Span]] = collections.defaultdict(list)
    for utterance in utterances:
        paused = breaks(utterance)
        for last, word in enumerate(utterance.words):
            for first in range(max(0, last + 1 - MAX_WORDS), last + 1):
                is_reserved = first == last and word.text in RESERVED_WORDS
                if word.bounds[-1] - utterance.words[first].bounds[0] < MIN_TICKS or is_reserved:
                    continue
                if paused[first] == paused[last + 1] == 1:
                    repeats = 3 if first == last else 1
                    found[True, utterance.corpus] += [(utterance, first, last)] * repeats
                elif last - first < 2 and 0 in (paused[first], paused[last + 1]):
                    found[False, utterance.corpus].append((utterance, first, last))
    return found


class Sampler:
    def __init__(
        self, rng: Generator, utterances: Sequence[Utterance], noise: Path, model: Path
    ) -> None:
        self._rng = rng
        self._spans = spans(utterances)
        self._augmenter = Augmenter(rng, noise, utterances)
        self._acoustic_model = AcousticModel(model)

    def draw(self) -> Sample:
        rng, augmenter = self._rng, self._augmenter
        form = str(rng.choice(list(FORMS), p=list(FORMS.values())))
        utterance, first, last = self._span(form == "alone")
        is_trimmed = rng.random() < (TRIMMED_SHARE if form == "alone" else 0.6)
        speech = cut(utterance, first, last, int(rng.integers(-1, 5)) if is_trimmed else 25)
        if form == "cut":
            speech = fragment(rng, utterance, int(rng.integers(30, 75))) or speech
        if form == "alone" and rng.random() < FAINT_END_SHARE:
            trail_off(speech, rng.uniform(4, 20))
        sound, said = speech.samples, [word.text for word in speech.words]
        if form == "mumble":
            sound, said = self._mumble(utterance), []
        if form == "noise":
            sound, said = self._scrap(sound), []
        if form == "alone" and rng.random() < OVER_TALK_SHARE:
            heard = augmenter.over_talk(np.pad(sound, 8000))
        else:
            padding = 0 if is_trimmed else rng.integers(400, 3200, 2)
            heard = augmenter.damage(np.pad(sound, padding), 0.85 if form == "alone" else 0.3)
        log_mels, pace = log_mel(heard), np.exp(rng.normal(0.1 * (len(said) > 4), 0.1))
        log_mels = interpolate(log_mels, np.arange(0, len(log_mels), pace))
        log_mels = augmenter.colour(log_mels) if rng.random() < 0.6 else log_mels
        scores = self._acoustic_model.score(log_mels, with_voice=False).phones
        return Sample(form, said, scores, utterance.speaker)

    def _span(self, is_alone: bool) -> Span:
        corpora = [name for name in SHARES if len(self._spans[is_alone, name]) > 200]
        shares = np.array([SHARES[name] for name in corpora])
        listed = self._spans[is_alone, str(self._rng.choice(corpora, p=shares / shares.sum()))]
        return listed[self._rng.integers(len(listed))]

    def _mumble(self, utterance: Utterance) -> Samples:
        """Backwards, as another language might be, or drowned in noise or other talk."""
        rng, n_samples = self._rng, int(self._rng.uniform(0.4, 2) * SAMPLE_RATE)
        start = int(rng.integers(max(len(utterance.pcm) - n_samples, 1))) // TICK_SAMPLES
        sound = utterance.samples(start, start + n_samples // TICK_SAMPLES)
        if (kind := rng.random()) < 0.4:
            sound = sound[::-1]
        else:
            other = (self._augmenter.noise if kind < 0.75 else self._augmenter.talk)(len(sound))
            gain = loudness(sound) / loudness(other) * 10 ** (-rng.uniform(-2, 8) / 20)
            sound = self._augmenter.in_room(sound) + other * np.float32(gain)
        return sound * np.minimum(6 * np.hanning(len(sound)), 1).astype(np.float32)

    def _scrap(self, speech: Samples) -> Samples:
        """A knock, or a scrap of a word, between silences."""
        rng, length = self._rng, int(self._rng.integers(300, 2400))
        if rng.random() < 0.5:
            sound = speech[rng.integers(len(speech) - length) :][:length]
        else:
            sound = self._augmenter.noise(length if rng.random() < 0.5 else 8000)
        return np.pad(sound * np.hanning(len(sound)).astype(np.float32), 2400)


def grammar_of(sentences: Sequence[str]) -> Grammar:
    blocks = [
        Block(Intent(text), [read_literal(data_node("trial", text))], {}, Scope())
        for text in dict.fromkeys(sentences)
    ]
    return compile_grammar(IntentSet(blocks=blocks))


class Vocabularies:
    def __init__(self, rng: Generator, utterances: Sequence[Utterance]) -> None:
        self._rng = rng
        self._sentences = [[w.text for w in u.words] for u in utterances if len(u.words) > 3]
        words = [word for u in utterances for word in u.words if word.text.isalpha()]
        counts = collections.Counter(word.text for word in words)
        self._phones = {word.text: tuple(word.phones) for word in words}
        common = (word for word, _ in counts.most_common(3000)[12:])
        self._common = [word for word in common if len(word) > 1 and word not in MINOR_WORDS]
        # Words one phone apart meet under some key with a phone struck out.
        self._alike = collections.defaultdict(list)
        for word in self._common:
            for key in self._keys(self._phones[word]):
                self._alike[key].append(word)
        self._unrelated = [self._sentences_like(size) for size in (1, 3, 10, 30, 100) * 8]
        # Most cuts are like no word of a small vocabulary, and teach nothing.
        brief = [word for word, _ in counts.most_common(600) if 1 < len(self._phones[word]) < 6]
        self._crowded = [(brief[at::8], grammar_of(brief[at::8])) for at in range(8)]
        self._large = [self._large_grammar() for _ in range(4)]
        self._grammars = [grammar_of(sentences) for sentences in self._unrelated]

    def trials(self, form: str, words: list[str]) -> Iterator[Trial]:
        rng, said = self._rng, " ".join(words)
        kind = "other_word" if len(words) < 3 else "other_sentence"
        if form == "mumble" or (form == "alone" and 1 < len(words) < 6):
            yield from self._far_trials("mumble" if form == "mumble" else "other_phrase")
        if form == "mumble":
            return
        for brief, grammar in self._crowded if form == "cut" or len(words) == 1 else []:
            if form == "cut" or self._phones.get(said) not in map(self._phones.get, brief):
                yield Trial(kind if form == "alone" else "cut", grammar)
        for index in rng.choice(len(self._grammars), 3 if form == "noise" else 1, replace=False):
            if form != "alone" or said not in self._unrelated[index]:
                yield Trial(
                    {"alone": kind, "in_talk": "cut"}.get(form, form), self._grammars[index]
                )
        if form == "in_talk":
            yield Trial(form, grammar_of([said]))
        if form != "alone":
            return
        meant = self._slipped(words) if len(words) > 3 and rng.random() < SLIP_SHARE else said
        others = [self._phrase(len(words)) for _ in range(rng.integers(8))]
        rivals = [self._changed(words) for _ in range(rng.choice([0, 1, 2, 4, 8]))]
        yield Trial("command", grammar_of([meant, *others, *rivals]), meant)
        for n_rivals in (1, 3):
            near = [self._changed(words) for _ in range(n_rivals)]
            yield Trial("near_miss", grammar_of([s for s in near + others if s != said]))

    def _far_trials(self, kind: str) -> Iterator[Trial]:
        """Against vocabularies in which something always fits a little."""
        for index in self._rng.choice(len(self._large), 2, replace=False):
            yield Trial(kind, self._large[index])
            yield Trial(kind, self._crowded[self._rng.integers(len(self._crowded))][1])

    def _large_grammar(self) -> Grammar:
        """Thousands of sentences, as templates give."""
        lists = {name: {"values": [self._word() for _ in range(25)]} for name in "abcd"}
        sentences = ["{a} [the] {b} [{c}]", "{b} {d}", "{c} [the|my] {d} (to|for) [a] {a}"]
        content: dict[str, object] = {
            "intents": {"Do": {"data": [{"sentences": sentences}]}},
            "lists": lists,
        }
        content |= {"skip_words": ["please", "can you"]}
        return compile_grammar(read_intents([data_node("trial", content)]))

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

    def _slipped(self, words: list[str]) -> str:
        """A command whose speaker left out a minor word, or said another."""
        rng, words = self._rng, list(words)
        minor = [at for at, word in enumerate(words) if word in MINOR_WORDS]
        if minor and rng.random() < 0.6:
            words[rng.choice(minor)] = str(rng.choice(sorted(MINOR_WORDS)))
        else:
            words.insert(int(rng.integers(1, len(words))), str(rng.choice(["a", "the", "of"])))
        return " ".join(words)

    def _changed(self, words: list[str]) -> str:
        """With a word that matters swapped, dropped, added or moved, or with an end cut off."""
        rng, words = self._rng, list(words)
        major = [at for at, word in enumerate(words) if word not in MINOR_WORDS] or [0]
        at, change = int(rng.choice(major)), rng.random()
        phones = self._phones.get(words[at], ())
        alike = [
            w for key in self._keys(phones) for w in self._alike[key] if self._phones[w] != phones
        ]
        if change < 0.05 and alike and len(words[at]) > 1:
            words[at] = alike[rng.integers(len(alike))]
        elif change < 0.45:
            words[at] = self._word() if (new := self._word()) == words[at] else new
        elif change < 0.58 or len(words) == 1:
            words.insert(int(rng.choice([at, len(words)])), self._word())
        elif change < 0.8 and len(phones) > 2:
            del words[at]
        elif change < 0.85 and words[at] != words[at - 1]:
            words[at], words[at - 1] = words[at - 1], words[at]
        else:
            words = words[:at] if at and rng.random() < 0.5 else words[at + 1 :] or words[:-1]
        return " ".join(words)
