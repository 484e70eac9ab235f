"""Command-length examples, cut from aligned speech and damaged."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from training.augment import Augmenter, interpolate, loudness
from training.corpora import UNTOLD
from training.cuts import Cut, cut, fragment, random_span
from training.store import TICK_SAMPLES, Utterance
from uvplugin.acoustic.features import Frames, log_mel
from uvplugin.acoustic.phones import PHONE_IDS

# How often each corpus is drawn from.
SHARES = {
    "librispeech": 30,
    "common_voice": 11,
    "common_voice_model_labelled": 15,
    "common_voice_untranscribed": 26,
    "speechocean": 12,
    "an4": 3,
    "speech_commands": 4,
    "kathleen": 2,
    "synthetic": 5,
}
FRAGMENT_SHARE = 0.15  # of short examples
TRIMMED_SHARE = 0.15


class Example(NamedTuple):
    log_mels: Frames
    phones: list[int]
    ticks: NDArray[np.int64]
    edges: Frames
    is_transcribed: bool


class Examples:
    def __init__(
        self,
        rng: Generator,
        utterances: Sequence[Utterance],
        noise: Path,
        noise_only: float = 0.02,
        over_talk: float = 0.22,
    ) -> None:
        """``over_talk`` is the share with a quieter talker, whose words have no labels."""
        self._noise_only = noise_only
        self._over_talk = over_talk
        self._rng = rng
        self._corpora: dict[str, list[Utterance]] = defaultdict(list)
        self._speakers: dict[str, list[Utterance]] = defaultdict(list)
        for utterance in utterances:
            if utterance.corpus in SHARES:
                # Listed once for every two seconds, so that drawing follows duration.
                self._corpora[utterance.corpus] += [utterance] * (1 + len(utterance.pcm) // 32000)
                self._speakers[utterance.speaker].append(utterance)
        shares = np.array([SHARES[name] for name in self._corpora])
        self._odds = shares / shares.sum()
        self.augmenter = Augmenter(rng, noise, [u for c in self._corpora.values() for u in c])

    def draw(self, n_frames: int, harshness: float = 1.0, max_pause_ticks: int = 35) -> Example:
        rng = self._rng
        # Against read text, single words are drawn out and familiar commands are rattled off.
        stretch = float(np.exp(rng.uniform(*((-0.15, 0.42) if n_frames < 150 else (-0.32, 0.22)))))
        n_ticks = int(n_frames / stretch) + 1
        if rng.random() < self._noise_only:
            samples = self.augmenter.noise((n_ticks + 2) * TICK_SAMPLES) / np.float32(30)
            speech = Cut.silence(n_ticks)
        elif n_frames > 120 and rng.random() < self._over_talk / 0.8:
            spare = int(n_ticks * rng.uniform(0.1, 0.6))
            speech, _ = self._speech(n_ticks, spare, max_pause_ticks, is_trimmed=False)
            samples = self.augmenter.over_talk(np.pad(speech.samples, (0, 320)), harshness)
        else:
            spare = int(rng.integers(min(50, n_ticks // 3)))
            is_trimmed = rng.random() < TRIMMED_SHARE
            speech, (start, end) = self._speech(n_ticks, spare, max_pause_ticks, is_trimmed)
            samples = self.augmenter.damage(np.pad(speech.samples, (0, 320)), harshness)
            if is_trimmed:  # such a clip is padded with digital silence
                samples[: start * TICK_SAMPLES] = samples[end * TICK_SAMPLES :] = 0
        positions = np.arange(n_frames) / stretch
        log_mels = self.augmenter.colour(interpolate(log_mel(samples), positions))
        phones = [PHONE_IDS[phone] for word in speech.words for phone in word.phones]
        ticks = np.rint(positions).astype(int).clip(0, n_ticks - 1)
        is_transcribed = not any(UNTOLD in word.text for word in speech.words)
        return Example(log_mels, phones, speech.ticks[ticks], speech.edges[ticks], is_transcribed)

    def _speech(
        self, n_ticks: int, spare: int, max_pause_ticks: int, is_trimmed: bool
    ) -> tuple[Cut, tuple[int, int]]:
        """One span, or several of one speaker, which keeps the network from guessing words."""
        rng, room = self._rng, n_ticks - spare
        corpus = list(self._corpora.values())[rng.choice(len(self._odds), p=self._odds)]
        utterance = corpus[rng.integers(len(corpus))]
        longest = n_ticks if rng.random() < 0.7 else int(rng.integers(60, 160))
        pieces: list[tuple[Cut, int]] = []
        for _ in range(12):
            if n_ticks < 230 and not pieces and rng.random() < FRAGMENT_SHARE:
                if piece := fragment(rng, utterance, int(rng.integers(min(28, room - 1), room))):
                    pieces, room = [(piece, 0)], 0
            elif span := random_span(rng, utterance, min(room, longest)):
                margin = rng.integers(-2, 4) if is_trimmed else rng.integers(3, 45)
                piece = cut(utterance, *span, int(margin))
                if len(piece.ticks) > room:
                    spoken = piece.words[-1].bounds[-1] - piece.words[0].bounds[0]
                    piece = cut(utterance, *span, (room - spoken) // 2)
                piece.samples[:] *= 0.1 * 10 ** (rng.uniform(-3, 3) / 20) / loudness(piece.samples)
                pieces.append((piece, pause := int(rng.integers(max_pause_ticks))))
                room -= len(piece.ticks) + pause
            if pieces and room < 60:
                break
            own = self._speakers[utterance.speaker] if pieces else corpus
            utterance = own[rng.integers(len(own))]
        out = Cut.silence(n_ticks)
        used = sum(len(p.ticks) + pause for p, pause in pieces) - (pieces[-1][1] if pieces else 0)
        start = at = int(rng.integers(n_ticks - used + 1))
        if is_trimmed and rng.random() < 0.5:
            start = at = int(rng.choice([0, n_ticks - used]))
        for piece, pause in pieces:
            out.put(at, piece)
            at += len(piece.ticks) + pause
        return out, (start, start + used)
