"""Held-out speakers enrol some phrases, then say them, nearly say them, or say something else."""

import contextlib
import difflib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from training import intonation, repeats
from training.augment import Augmenter, interpolate
from training.cuts import FADE, cut, random_span
from training.repeats import Source, Speaker
from training.store import Utterance
from uvplugin.acoustic.features import HOP_SAMPLES, STRIDE, log_mel
from uvplugin.acoustic.model import AcousticModel
from uvplugin.acoustic.scores import AcousticScores
from uvplugin.audio import Samples
from uvplugin.confidence.enrolled.features import AlignedMatch, aligned_match
from uvplugin.decode.whole_words import SPOT_STRAY_NATS, Matcher
from uvplugin.enrolled.takes import TakeReader
from uvplugin.enrolled.training import train_word
from uvplugin.enrolled.word import MARGIN_STEPS, Word
from uvplugin.errors import InputError
from uvplugin.vad.detector import SpeechDetector

STEP_SAMPLES = STRIDE * HOP_SAMPLES
TUNE_SEMITONES = 2.5  # a new tune must be this far from the old one, on average
DB_A_SEMITONE = 0.7
SYLLABLE = "~"  # after a word: only its middle is said
SYLLABLE_SAMPLES = 3000

Phrase = tuple[str, ...]


class Trial(NamedTuple):
    kind: str  # see PRIORS in fit_voice_verifier.py
    word: Word | None  # the best match; None if there was none
    heard: AlignedMatch | None
    is_right: bool


class Trials:
    def __init__(
        self, rng: Generator, utterances: Sequence[Utterance], noise: Path, model: Path
    ) -> None:
        self._rng = rng
        self._utterances = utterances
        self._augmenter = Augmenter(rng, noise, utterances)
        self._acoustic_model = AcousticModel(model)
        self._reader = TakeReader(self._acoustic_model, SpeechDetector())

    def of(self, speaker: Speaker) -> Iterator[Trial]:
        """One vocabulary's."""
        rng = self._rng
        self._speaker = speaker
        # Takes are given one after another, and are more alike than later uses will be.
        direction = rng.choice([1, -1])
        self._tokens = {word: said[::direction] for word, said in speaker.words.items()}
        n_takes = int(rng.choice([1, 2, 3, 3, 3, 4, 5, 5, 5]))
        usable = [word for word, said in self._tokens.items() if len(said) > n_takes]
        rng.shuffle(usable)
        usable = usable[: min(rng.choice([1, 3, 6, 10, 10]), len(self._tokens) - 1)]
        self._n_takes = n_takes
        lengths = [1, 1, 1, 1, 1, 2, 3, 3, 4] if speaker.corpus == "arabic" else [1]
        phrases = [self._phrase(word, rng.choice(lengths)) for word in usable]
        harshness = rng.choice([0, 0, 0.5])
        words = {}
        for phrase in phrases:
            with contextlib.suppress(InputError):
                said = [self._say(phrase, take) for take in range(n_takes)]
                said = [self._augmenter.damage(s, harshness) if harshness else s for s in said]
                words[phrase] = train_word([self._reader.analyse(s, "") for s in said])
        if not words:
            return
        self._words, self._matcher = words, Matcher(list(words.values()), range(len(words)))
        for phrase in words:
            for kind, samples in self._utterances_around(phrase):
                yield self._trial(kind, self._score(samples), phrase if kind == "command" else None)
            yield from self._inside_sentences(phrase)

    def _any_word(self) -> str:
        return list(self._tokens)[self._rng.integers(len(self._tokens))]

    def _phrase(self, word: str, length: int) -> Phrase:
        """Half of the added words are as short as "on" or "up"."""
        more = [self._any_word() + SYLLABLE * int(self._rng.integers(2)) for _ in range(length - 1)]
        return tuple(map(str, self._rng.permutation([word, *more])))

    def _other_word(self) -> str:
        others = [word for word in self._tokens if (word,) not in self._words]
        return others[self._rng.integers(len(others))]

    def _token(self, word: str, take: int | None = None) -> Source:
        """One that was not enrolled, if there is one, unless ``take`` says which."""
        said = self._tokens[word]
        if take is None:
            take = int(self._rng.integers(min(self._n_takes, len(said) - 1), len(said)))
        return said[take]

    def _say(self, phrase: Phrase, take: int | None = None) -> Samples:
        parts = [repeats.samples_of(self._token(w.removesuffix(SYLLABLE), take)) for w in phrase]
        if parts[1:] or phrase[0].endswith(SYLLABLE):
            pairs = zip(phrase, parts, strict=True)
            parts = [_syllable(p) if w.endswith(SYLLABLE) else _tight(p) for w, p in pairs]
        return np.pad(np.concatenate(parts), 2400)

    def _utterances_around(self, phrase: Phrase) -> Iterator[tuple[str, Samples]]:
        rng = self._rng
        for _ in range(3):
            yield "command", self._say(phrase)
        if (tuned := self._in_another_tune(self._say(phrase))) is not None:
            yield "other_tune", tuned
        if self._speaker.corpus == "arabic":  # whose words can be joined into phrases
            yield from (("near_miss", near) for near in self._near_misses(phrase))
        else:
            yield from (("close_word", self._say((close,))) for close in self._closest(phrase[0]))
        yield "more_words", self._with_more(phrase)
        yield "other_word", self._say((self._other_word(),))
        utterance = self._utterances[int(rng.integers(len(self._utterances)))]
        if span := random_span(rng, utterance, int(rng.choice([50, 100, 250]))):
            yield "other_speech", np.pad(cut(utterance, *span, 25).samples, 2400)
        if rng.random() < 0.3:
            noise = self._augmenter.noise(length := int(rng.integers(2000, 16000)))
            yield "other_speech", np.pad(noise * np.hanning(length).astype(np.float32) / 30, 4000)

    def _near_misses(self, phrase: Phrase) -> Iterator[Samples]:
        rng, at = self._rng, int(self._rng.integers(len(phrase)))
        change = rng.random()
        if change < 0.25:  # its beginning or its end alone
            said, direction = _tight(self._say(phrase)), rng.choice([1, -1])
            kept = said[::direction][: int(len(said) * rng.uniform(0.4, 0.65))].copy()
            kept[-len(FADE) :] *= FADE[::-1]
            yield np.pad(kept[::direction], 4000)
        if phrase[1:]:  # one word swapped
            for at in rng.choice(len(phrase), 2, replace=False).tolist():
                new = self._word_outside(phrase) + SYLLABLE * phrase[at].endswith(SYLLABLE)
                yield self._say((*phrase[:at], new, *phrase[at + 1 :]))
        if change > 0.7 and at:  # one word more, in the middle
            yield self._say((*phrase[:at], self._word_outside(phrase) + SYLLABLE, *phrase[at:]))
        elif (
            change > 0.45
            and phrase[1:]
            and (less := phrase[:at] + phrase[at + 1 :]) not in self._words
        ):
            yield self._say(less)

    def _with_more(self, phrase: Phrase) -> Samples:
        """A word or a syllable, as short as "un-", before or after it."""
        rng = self._rng
        said, more = _tight(self._say(phrase)), _tight(self._say((self._any_word(),)))
        more = (_syllable(more) if rng.random() < 0.6 else more) * np.float32(rng.uniform(0.5, 1))
        parts = [more, np.zeros(rng.choice([0, 0, 800, 2400]), np.float32), said]
        return np.pad(np.concatenate(parts[:: rng.choice([1, -1])]), 4000)

    def _word_outside(self, phrase: Phrase) -> str:
        inside = {word.removesuffix(SYLLABLE) for word in phrase}
        return str(self._rng.choice([word for word in self._tokens if word not in inside]))

    def _in_another_tune(self, samples: Samples) -> Samples | None:
        centre_hz, n_frames = intonation.usual_hz(samples), len(samples) // HOP_SAMPLES
        old = intonation.pitch_hz(samples, centre_hz, n_frames)
        for _ in range(3):
            tuned = intonation.another_tune(self._rng, samples, centre_hz)
            new = intonation.pitch_hz(tuned, centre_hz, n_frames)
            if (voiced := (old > 0) & (new > 0)).sum() >= 15:
                gaps = 12 * np.log2(new[voiced] / old[voiced])
                if np.abs(gaps - np.median(gaps)).mean() > TUNE_SEMITONES:
                    # A higher voice is a louder one.
                    gains = np.interp(
                        np.arange(len(tuned)) / HOP_SAMPLES, np.flatnonzero(voiced), gaps
                    )
                    return (tuned * 10 ** (DB_A_SEMITONE * gains.clip(-8, 8) / 20)).astype(
                        np.float32
                    )
        return None

    def _score(self, samples: Samples, keep_time: bool = False) -> AcousticScores:
        """On another day, or in another place, some of the time."""
        rng = self._rng
        if rng.random() < 0.3:
            samples = intonation.another_mood(rng, samples, intonation.usual_hz(samples))
        if rng.random() < 0.1:
            samples = self._augmenter.over_talk(samples if keep_time else np.pad(samples, 6400))
        elif rng.random() < 0.6:
            samples = self._augmenter.damage(samples)
        log_mels = log_mel(samples)
        if rng.random() < 0.4 and not keep_time:
            log_mels = interpolate(
                log_mels, np.arange(0, len(log_mels), np.exp(rng.normal(0, 0.15)))
            )
        if rng.random() < 0.3:
            log_mels = self._augmenter.colour(log_mels)
        return self._acoustic_model.score(log_mels)

    def _trial(
        self, kind: str, sound: AcousticScores, truth: Phrase | None, *stray_nats: float
    ) -> Trial:
        assert sound.voice is not None
        if not (matches := self._matcher.ranked(sound.voice, *stray_nats)[0]):
            return Trial(kind, None, None, False)
        phrase, word = list(self._words.items())[matches[0].word]
        heard = aligned_match(sound, word, matches, 0)
        return Trial(kind, word, heard, phrase == truth)

    def _closest(self, word: str) -> list[str]:
        others = [other.split() for other in self._tokens if (other,) not in self._words]
        return [
            " ".join(close) for close in difflib.get_close_matches(word.split(), others, 2, 0.6)
        ]

    def _inside_sentences(self, phrase: Phrase) -> Iterator[Trial]:
        """What the spotter finds where the phrase, or another word, stands among other words."""
        for said in (phrase, ((self._closest(phrase[0]) or [self._other_word()])[0],)):
            samples, centre = self._sentence(said)
            sound = self._score(np.pad(samples, 2400), keep_time=True)
            assert sound.voice is not None
            step = (centre + 2400) // STEP_SAMPLES - sound.first_step
            for start, end in self._matcher.spans(sound.voice):
                truth = said if start <= step < end and said in self._words else None
                part = sound.between(max(start - MARGIN_STEPS, 0), end + MARGIN_STEPS)
                kind = "inside_command" if truth else "inside_other"
                yield self._trial(kind, part, truth, SPOT_STRAY_NATS)

    def _sentence(self, said: Phrase) -> tuple[Samples, int]:
        """With the sample in the middle of ``said``. Isolated words are joined to make one."""
        if isinstance(token := self._token(said[0].removesuffix(SYLLABLE)), Path):
            phrases = [(self._other_word(),), said, (self._other_word(),)]
            parts = [_tight(self._say(phrase)) for phrase in phrases]
            return np.concatenate(parts), len(parts[0]) + len(parts[1]) // 2
        utterance, index = token
        first, last = max(index - 2, 0), min(index + 2, len(utterance.words) - 1)
        bounds = utterance.words[index].bounds
        tick = (bounds[0] + bounds[-1]) // 2 - utterance.words[first].bounds[0]
        return cut(utterance, first, last, 0).samples, tick * HOP_SAMPLES


def _tight(samples: Samples) -> Samples:
    power = np.convolve(np.square(samples), np.ones(400), "same")
    loud = np.flatnonzero(power > 0.002 * power.max())
    return samples[loud[0] : loud[-1] + 1]


def _syllable(samples: Samples) -> Samples:
    spoken = _tight(samples)
    middle = spoken[max(0, (len(spoken) - SYLLABLE_SAMPLES) // 2) :][:SYLLABLE_SAMPLES]
    return middle * np.minimum(20 * np.hanning(len(middle)), 1).astype(np.float32)
