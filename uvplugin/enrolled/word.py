"""Defines the model of a recorded phrase: a left-to-right HMM, and each take's way through it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.features import Frames
from uvplugin.acoustic.phone_ratios import phone_ratios
from uvplugin.acoustic.phones import NO_PHONE, Pronunciation
from uvplugin.acoustic.scores import SHARPNESS, AcousticScores, VoiceFrames
from uvplugin.enrolled.pronunciation import Pronunciations
from uvplugin.search.alignment import align

STEPS_A_STATE = 1.5
STRAY_SOUND_NATS = 3.0  # what a step of a cough or a click beside the phrase costs
MARGIN_STEPS = 3
FAINT_STATE_NATS = 10.0  # states this far below the loudest hardly count
UNSAID_PHONE_NATS = -10.0


class Profile(NamedTuple):
    """One utterance, state by state. In a ``Word``, each field has a row for each take."""

    counts: Frames  # of steps; a state with none borrows its neighbour's values
    directions: Frames
    clarity: Frames
    levels: Frames
    semitones: Frames
    voicing: Frames
    posteriors: Frames  # of the phones
    phone_scores: Frames  # for each phone of the first reading, not for each state


class Word(NamedTuple):
    means: Frames  # [state, direction]
    is_pause: NDArray[np.bool_]
    longest_pause_steps: int
    odd_takes: NDArray[np.bool_]  # of those given: the ones so unlike the rest as to be left out
    pronunciations: Pronunciations
    takes: Profile

    @property
    def n_takes(self) -> int:
        return len(self.takes.counts)

    @property
    def weights(self) -> Frames:
        """How much each state counts in a distance."""
        weights = np.clip(1 + self.takes.levels.mean(axis=0) / FAINT_STATE_NATS, 0.1, 1)
        weights[self.is_pause] = 0.01
        return weights

    def take(self, index: int) -> Profile:
        return Profile._make(values[index] for values in self.takes)

    def with_takes(self, takes: Sequence[Profile]) -> "Word":
        return self._replace(takes=stacked(takes))

    def without(self, take: int) -> "Word":
        """As if that take had not been given, so that it can stand for a new utterance."""
        return self.with_takes([self.take(at) for at in range(self.n_takes) if at != take])


def stacked(profiles: Sequence[Profile]) -> Profile:
    return Profile._make(map(np.stack, zip(*profiles, strict=True)))


def unit(vectors: Frames) -> Frames:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-9))


def state_scores(
    voice: VoiceFrames, means: Frames, is_pause: NDArray[np.bool_], stray_nats: float
) -> Frames:
    """For ``search.whole_words``: the garbage model first, then Gaussians of one variance."""
    scores = SHARPNESS * (_product(voice.directions, means.T) - 1)
    scores[:, is_pause] = np.maximum(scores[:, is_pause], voice.silence[:, None])
    return np.column_stack([np.maximum(voice.silence, voice.garbage - stray_nats), scores])


def profile(
    scores: AcousticScores, states: NDArray[np.int32], n_states: int, phones: Pronunciation
) -> Profile:
    """``states`` has each step's state, or -1 outside the word."""
    voice = scores.voice
    assert voice is not None
    inside = np.flatnonzero(states >= 0)
    counts = np.bincount(states[inside], minlength=n_states)
    visited = np.maximum.accumulate(np.arange(n_states) * (counts > 0))
    visited = np.maximum(visited, states[inside[0]])
    members = (states == visited[:, None]).astype(np.float32)
    members /= members.sum(axis=1, keepdims=True)
    voicing = members @ voice.voicing + np.float32(1e-6)
    around = scores.phones.frames[max(inside[0] - MARGIN_STEPS, 0) : inside[-1] + 1 + MARGIN_STEPS]
    return Profile(
        counts.astype(np.float32),
        unit(_product(members * voice.clarity, voice.directions)),
        members @ voice.clarity,
        members @ voice.levels,
        members @ (voice.voicing * voice.semitones) / voicing,
        voicing,
        _product(members, np.exp(scores.phones.frames)),
        _phone_scores(around, phones),
    )


def _product(a: Frames, b: Frames) -> Frames:
    """``a @ b`` would wake BLAS's threads, which then spin for longer than all our work takes."""
    return np.einsum("ij,jk->ik", a, b)


def _phone_scores(frames: Frames, phones: Pronunciation) -> Frames:
    if (path := align(frames, [[phones]])) is None:
        return np.full((len(phones), 2), UNSAID_PHONE_NATS, np.float32)
    return phone_ratios(frames, path.segments[path.segments[:, 0] != NO_PHONE]).astype(np.float32)
