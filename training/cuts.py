"""Pieces of aligned speech, with their labels."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from training.corpora import NEVER_ALONE
from training.store import TICK_SAMPLES, Utterance, Word
from uvplugin.acoustic.features import Frames
from uvplugin.acoustic.phones import PHONE_IDS
from uvplugin.acoustic.scores import BOUNDARY, CLOSES, N_EDGES, OPENS
from uvplugin.audio import Samples

FUNCTION_WORDS = {"a", "an", "the", "of", "to", "and", "that", "then", "they", "i", "was", "but"}
SAID_ALONE = {"speech_commands", "synthetic", "precise"}  # each recording is a whole phrase
PAUSE_TICKS = 10  # a shorter silence may be the closure of a stop
UNKNOWN = -1.0
FADE = np.linspace(0, 1, 80, dtype=np.float32)


class Cut(NamedTuple):
    samples: Samples
    words: list[Word]
    ticks: NDArray[np.int64]  # the phone at each tick
    edges: Frames  # [tick, edge]: 1, 0 or UNKNOWN; see uvplugin.acoustic.scores

    @classmethod
    def silence(cls, n_ticks: int) -> "Cut":
        edges = np.full((n_ticks, N_EDGES), UNKNOWN, np.float32)
        samples = np.zeros(n_ticks * TICK_SAMPLES, np.float32)
        return cls(samples, [], np.zeros(n_ticks, np.int64), edges)

    def put(self, tick: int, piece: "Cut") -> None:
        self.samples[tick * TICK_SAMPLES :][: len(piece.samples)] = piece.samples
        self.ticks[tick:][: len(piece.ticks)] = piece.ticks
        self.edges[tick:][: len(piece.edges)] = piece.edges
        self.words.extend(piece.words)


def pauses(utterance: Utterance) -> list[int]:
    """Ticks of silence before each word, and after the last."""
    starts = [word.bounds[0] for word in utterance.words] + [len(utterance.pcm) // TICK_SAMPLES]
    ends = [0] + [word.bounds[-1] for word in utterance.words]
    return [max(start - end, 0) for start, end in zip(starts, ends, strict=True)]


def breaks(utterance: Utterance) -> list[float]:
    """Whether the speaker paused before each word, and after the last."""
    found = [1.0 if n >= PAUSE_TICKS else UNKNOWN if n > 4 else 0.0 for n in pauses(utterance)]
    for end in (0, -1):
        found[end] = 1.0 if utterance.corpus in SAID_ALONE else found[end] or UNKNOWN
    return found


def cut(utterance: Utterance, first: int, last: int, margin_ticks: int) -> Cut:
    """Words ``first`` to ``last`` inclusive, with the silence beside them up to a margin."""
    silence = pauses(utterance)
    start = utterance.words[first].bounds[0] - min(silence[first], margin_ticks)
    end = utterance.words[last].bounds[-1] + min(silence[last + 1], margin_ticks)
    return between(utterance, start, end)


def between(utterance: Utterance, start: int, end: int) -> Cut:
    """A word that the cut goes through keeps the phones that are mostly inside."""
    out = Cut.silence(min(end, len(utterance.pcm) // TICK_SAMPLES) - start)
    out.samples[:] = utterance.samples(start, start + len(out.ticks))
    out.samples[: len(FADE)] *= FADE
    out.samples[-len(FADE) :] *= FADE[::-1]
    paused = breaks(utterance)
    for at, word in enumerate(utterance.words):
        if word.bounds[-1] <= start or word.bounds[0] >= end:
            continue
        bounds = np.array(word.bounds) - start
        inside = bounds.clip(0, len(out.ticks))
        kept = np.flatnonzero(np.diff(inside) >= np.minimum(np.diff(bounds) / 2, 4)).tolist()
        for index in kept:
            out.ticks[inside[index] : inside[index + 1]] = PHONE_IDS[word.phones[index]]
        if not kept:
            continue
        edges = out.edges[inside[0] : inside[-1]]
        edges[:, BOUNDARY] = 0
        for column, side, pause in ((OPENS, 1, paused[at]), (CLOSES, -1, paused[at + 1])):
            lost = abs(bounds[::side][0] - inside[::side][0])
            edges[:, column] = pause if lost <= 3 else UNKNOWN if pause and lost < 8 else 0
            edges[::side][:4, BOUNDARY] = UNKNOWN
            edges[::side][:2, BOUNDARY] = 1 if lost <= 3 else 0
        phones = word.phones[kept[0] : kept[-1] + 1]
        text = word.text if phones == word.phones else f"{word.text}-"
        out.words.append(Word(text, phones, (inside[kept[0] : kept[-1] + 2] + start).tolist()))
    return out


def trail_off(piece: Cut, decibels: float) -> None:
    """Make the last phone fainter, as voices and noise suppressors do."""
    end = (np.flatnonzero(piece.ticks)[-1] + 1) * TICK_SAMPLES
    start = end - np.diff(piece.words[-1].bounds)[-1] * TICK_SAMPLES
    ramp = np.interp(np.arange(len(piece.samples)), [start - 480, start + 320], [0, -decibels])
    piece.samples[:] *= 10 ** (ramp / 20)


def random_span(rng: Generator, utterance: Utterance, max_ticks: int) -> tuple[int, int] | None:
    """Words that fill much of ``max_ticks``, by preference between pauses, as a command would."""
    starts = np.array([word.bounds[0] for word in utterance.words])
    ends = np.array([word.bounds[-1] for word in utterance.words])
    length = ends[None, :] - starts[:, None]
    edge = np.where(np.array(pauses(utterance)) >= 6, 8.0, 1.0)
    odds = edge[:-1, None] * edge[None, 1:] * length**2 * ((length >= 22) & (length <= max_ticks))
    for index, word in enumerate(utterance.words):
        if word.text in NEVER_ALONE:
            odds[index, index] = 0
        if word.text in FUNCTION_WORDS:  # no command ends in one
            odds[:, index] *= 0.05
    if not odds.any():
        return None
    return divmod(int(rng.choice(odds.size, p=(odds / odds.sum()).ravel())), len(starts))


def fragment(rng: Generator, utterance: Utterance, n_ticks: int) -> Cut | None:
    """Cut without regard to words, as by a change of channel."""
    whole = len(utterance.pcm) // TICK_SAMPLES
    start = int(rng.integers(max(whole - n_ticks, 1)))
    piece = between(utterance, start, start + n_ticks)
    return None if len(piece.words) == 1 and piece.words[0].text in NEVER_ALONE else piece
