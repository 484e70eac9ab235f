"""Command-length examples, cut from aligned speech and damaged."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from training.augment import Augmenter, interpolate
from training.corpora import RESERVED_WORDS
from training.store import TICK_SAMPLES, Utterance, Word
from uvplugin.acoustic.features import Frames, log_mel
from uvplugin.acoustic.phones import PHONE_IDS
from uvplugin.audio import Samples

# How often each corpus is drawn from.
SHARES = {
    "librispeech": 30,
    "common_voice": 15,
    "common_voice_model_labelled": 26,
    "speechocean": 8,
    "an4": 4,
    "speech_commands": 4,
    "kathleen": 2,
    "synthetic": 8,
}
FUNCTION_WORDS = {"a", "an", "the", "of", "to", "and", "that", "then", "they", "i", "was", "but"}
FADE = np.linspace(0, 1, 80, dtype=np.float32)


class Cut(NamedTuple):
    samples: Samples
    words: list[Word]
    ticks: NDArray[np.int64]  # the phone at each tick


class Example(NamedTuple):
    log_mels: Frames
    phones: list[int]
    ticks: NDArray[np.int64]


def pauses(utterance: Utterance) -> list[int]:
    """Ticks of silence before each word, and after the last."""
    starts = [word.bounds[0] for word in utterance.words] + [len(utterance.pcm) // TICK_SAMPLES]
    ends = [0] + [word.bounds[-1] for word in utterance.words]
    return [max(start - end, 0) for start, end in zip(starts, ends, strict=True)]


def cut(utterance: Utterance, first: int, last: int, margin_ticks: int) -> Cut:
    """Words ``first`` to ``last`` inclusive, with the silence beside them up to a margin."""
    words, silence = utterance.words[first : last + 1], pauses(utterance)
    start = words[0].bounds[0] - min(silence[first], margin_ticks)
    samples = utterance.samples(start, words[-1].bounds[-1] + min(silence[last + 1], margin_ticks))
    samples[: len(FADE)] *= FADE
    samples[-len(FADE) :] *= FADE[::-1]
    ticks = np.zeros(len(samples) // TICK_SAMPLES, np.int64)
    for word in words:
        for phone, begin, end in zip(word.phones, word.bounds, word.bounds[1:], strict=False):
            ticks[begin - start : end - start] = PHONE_IDS[phone]
    return Cut(samples[: len(ticks) * TICK_SAMPLES], words, ticks)


def random_span(rng: Generator, utterance: Utterance, max_ticks: int) -> tuple[int, int] | None:
    """Words that fill much of ``max_ticks``, by preference between pauses, as a command would."""
    starts = np.array([word.bounds[0] for word in utterance.words])
    ends = np.array([word.bounds[-1] for word in utterance.words])
    length = ends[None, :] - starts[:, None]
    edge = np.where(np.array(pauses(utterance)) >= 6, 6.0, 1.0)
    odds = edge[:-1, None] * edge[None, 1:] * length**2 * ((length >= 22) & (length <= max_ticks))
    for index, word in enumerate(utterance.words):
        if word.text in RESERVED_WORDS:
            odds[index, index] = 0
        if word.text in FUNCTION_WORDS:  # no command ends in one
            odds[:, index] *= 0.05
    if not odds.any():
        return None
    return divmod(int(rng.choice(odds.size, p=(odds / odds.sum()).ravel())), len(starts))


class Examples:
    def __init__(
        self,
        rng: Generator,
        utterances: Sequence[Utterance],
        noise: Path,
        noise_only: float = 0.025,
    ) -> None:
        self._noise_only = noise_only
        self._rng = rng
        self._corpora: dict[str, list[Utterance]] = defaultdict(list)
        for utterance in utterances:
            if utterance.corpus in SHARES:
                # Listed once for every two seconds, so that drawing follows duration.
                self._corpora[utterance.corpus] += [utterance] * (1 + len(utterance.pcm) // 32000)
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
            speech = Cut(samples, [], np.zeros(n_ticks, np.int64))
        else:
            speech = self._speech(n_ticks, max_pause_ticks)
            samples = self.augmenter.damage(np.pad(speech.samples, (0, 320)), harshness)
        positions = np.arange(n_frames) / stretch
        log_mels = self.augmenter.colour(interpolate(log_mel(samples), positions))
        phones = [PHONE_IDS[phone] for word in speech.words for phone in word.phones]
        return Example(
            log_mels, phones, speech.ticks[np.rint(positions).astype(int).clip(0, n_ticks - 1)]
        )

    def _speech(self, n_ticks: int, max_pause_ticks: int) -> Cut:
        """One span, or several spliced together, which keeps the network from guessing words."""
        rng = self._rng
        corpus = list(self._corpora.values())[rng.choice(len(self._odds), p=self._odds)]
        longest = n_ticks if rng.random() < 0.7 else int(rng.integers(60, 160))
        room = n_ticks - int(rng.integers(min(50, n_ticks // 3)))
        pieces: list[tuple[Cut, int]] = []
        for _ in range(12):
            utterance = corpus[rng.integers(len(corpus))]
            if span := random_span(rng, utterance, min(room, longest)):
                piece = cut(utterance, *span, int(rng.integers(3, 45)))
                if len(piece.ticks) > room:
                    spoken = piece.words[-1].bounds[-1] - piece.words[0].bounds[0]
                    piece = cut(utterance, *span, (room - spoken) // 2)
                pieces.append((piece, pause := int(rng.integers(max_pause_ticks))))
                room -= len(piece.ticks) + pause
                if room < 60:
                    break
        out = Cut(np.zeros(n_ticks * TICK_SAMPLES, np.float32), [], np.zeros(n_ticks, np.int64))
        used = sum(len(p.ticks) + pause for p, pause in pieces) - (pieces[-1][1] if pieces else 0)
        at = int(rng.integers(n_ticks - used + 1))
        for piece, pause in pieces:
            out.samples[at * TICK_SAMPLES :][: len(piece.samples)] = piece.samples
            out.ticks[at:][: len(piece.ticks)] = piece.ticks
            out.words.extend(piece.words)
            at += len(piece.ticks) + pause
        return out
