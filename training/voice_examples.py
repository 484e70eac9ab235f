"""Batches for the voice network: one speaker's words, each in several damaged takes."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr
from numpy.typing import NDArray

from training import intonation, repeats, store
from training.augment import Augmenter, interpolate
from training.corpora import is_held_out
from training.voice_network import standardised_layers
from uvplugin.acoustic.features import HOP_SAMPLES, STRIDE, Frames, log_mel
from uvplugin.acoustic.model import PhoneModel
from uvplugin.acoustic.speech_span import levels, speech_parts
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.search.whole_words import align_states

N_WORDS = 20
N_ENROLLED, N_TESTED = 2, 3
ARABIC_SHARE = 0.42
OVER_TALK_SHARE = 0.3
PAD_SAMPLES = 3200
SILENCE, EDGE = -1.0, -2.0
ALIGNMENT_SHARPNESS = 15.0


class Take(NamedTuple):
    word: int
    is_enrolled: bool
    log_mels: Frames
    hidden: Frames
    places: Frames  # for each step: the step of the word's first take, SILENCE or EDGE
    pitch_hz: Frames


class Batches:
    def __init__(self, seed: int, aligned: Path, arabic: Path, noise: Path, model: Path) -> None:
        self._rng = np.random.default_rng(seed)
        utterances = [u for u in store.read(aligned) if not is_held_out(u.speaker)]
        self._arabic = repeats.arabic(arabic, held_out=False)
        self._english = repeats.english(utterances, held_out=False)
        sizes = np.array([sum(len(s) > 1 for s in one.words.values()) for one in self._english])
        self._odds = np.minimum(sizes, 150) / np.minimum(sizes, 150).sum()
        self._augmenter = Augmenter(self._rng, noise, utterances)
        self._model = PhoneModel(model)

    def draw(self) -> list[Take]:
        rng = self._rng
        if rng.random() < ARABIC_SHARE:
            speaker = self._arabic[rng.integers(len(self._arabic))]
        else:
            speaker = self._english[rng.choice(len(self._english), p=self._odds)]
        rate = SAMPLE_RATE * np.exp(rng.normal(0, 0.08))  # a larger or smaller speaker
        takes: list[Take] = []
        for index, word in enumerate(repeats.alike_words(rng, speaker, N_WORDS)):
            sources = speaker.words[word]
            chosen = rng.permutation(len(sources))[: N_ENROLLED + N_TESTED]
            sounds = [repeats.samples_of(sources[at]) for at in chosen]
            sounds = [np.pad(soxr.resample(s, rate, SAMPLE_RATE), PAD_SAMPLES) for s in sounds]
            takes += self._takes(index, sounds)
        return takes

    def _takes(self, word: int, sounds: list[Samples]) -> Iterator[Take]:
        centre_hz = intonation.usual_hz(np.concatenate(sounds))
        said = list(zip(sounds, self._places(sounds), strict=True))
        split = max(1, min(N_ENROLLED, len(said) - 1))
        for at in range(N_ENROLLED):
            yield self._damaged(word, True, *said[at % split], centre_hz)
        tested = said[split:] or said
        for at in range(N_TESTED):
            yield self._damaged(word, False, *tested[at % len(tested)], centre_hz)

    def _places(self, sounds: list[Samples]) -> Iterator[Frames]:
        first = None
        for sound in sounds:
            log_mels = log_mel(sound)
            scores, hidden = self._model.run(
                log_mels := log_mels[: len(log_mels) // STRIDE * STRIDE]
            )
            hidden, parts = (
                standardised_layers(hidden),
                speech_parts(levels(log_mels, scores), scores),
            )
            start, end = parts[0][0], parts[-1][1]
            spoken = hidden[start:end] - hidden[start:end].mean(axis=0)
            spoken /= np.linalg.norm(spoken, axis=1, keepdims=True) + 1e-6
            first = spoken if first is None else first
            loglik = np.pad(spoken @ first.T, ((0, 0), (1, 0)), constant_values=-0.3)
            states = align_states(ALIGNMENT_SHARPNESS * loglik)
            places = np.full(len(hidden), SILENCE, np.float32)
            places[max(start - 2, 0) : end + 3] = EDGE
            if states is not None:
                places[start:end] = np.where(states < 0, EDGE, states)
            yield places

    def _damaged(
        self, word: int, is_enrolled: bool, sound: Samples, places: Frames, centre_hz: float
    ) -> Take:
        rng, change = self._rng, self._rng.random()
        if change < 0.2:
            sound = intonation.another_mood(rng, sound, centre_hz)
        elif change < 0.4:
            sound = intonation.another_tune(rng, sound, centre_hz)
        n_frames = STRIDE * len(places)
        pitch_hz = intonation.pitch_hz(sound, centre_hz, n_frames)
        if not is_enrolled and rng.random() < OVER_TALK_SHARE:
            heard = log_mel(self._augmenter.over_talk(sound))
        else:
            heard = log_mel(self._augmenter.damage(sound, 0.35 if is_enrolled else 1.25))
        # An uneven pace, and more or less of the silence on each side.
        paces = np.exp(rng.normal(0, 0.1) + rng.normal(0, 0.15, 8))
        positions = np.cumsum(np.interp(np.arange(4 * n_frames), np.arange(8) * 25, paces))
        lost = rng.integers(PAD_SAMPLES // HOP_SAMPLES - 2, size=2)
        positions = positions[(positions >= lost[0]) & (positions < n_frames - 1 - lost[1])]
        positions = positions[: len(positions) // STRIDE * STRIDE]
        heard = interpolate(heard, positions)
        if rng.random() < 0.6:
            heard = self._augmenter.through_microphone(heard)
        frames: NDArray[np.intp] = np.rint(positions[::STRIDE]).astype(int)
        hidden = standardised_layers(self._model.run(heard)[1])
        return Take(word, is_enrolled, heard, hidden, places[frames // STRIDE], pitch_hz[frames])
