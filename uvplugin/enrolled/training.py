"""Trains the whole-word model of a phrase on its takes."""

import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.features import Frames
from uvplugin.acoustic.scores import SHARPNESS, PhoneScores, VoiceFrames
from uvplugin.enrolled.distance import nearest_distance
from uvplugin.enrolled.hmm import even_means, train_hmm
from uvplugin.enrolled.pronunciation import learn_pronunciations
from uvplugin.enrolled.takes import Take
from uvplugin.enrolled.word import (
    MARGIN_STEPS,
    STEPS_A_STATE,
    STRAY_SOUND_NATS,
    Word,
    profile,
    stacked,
    state_scores,
    unit,
)
from uvplugin.search.whole_words import align_states

MIN_STATES = 4
ODD_DISTANCE, ODD_RATIO = 0.5, 1.8  # from the nearest take; and against the usual such distance
PAUSE_STEPS = 3  # a pause of any length gets the states of this many steps


def train_word(takes: Sequence[Take]) -> Word:
    """A take of something else would widen the model, and let that through. It is left out."""
    word = _train(takes)
    if len(takes) < 3:
        return word
    weights = word.weights
    apart = np.array(
        [
            nearest_distance(word.take(at), word.without(at).takes, weights)
            for at in range(len(takes))
        ]
    )
    is_odd = apart > max(ODD_DISTANCE, ODD_RATIO * np.median(apart))
    if not is_odd.any():
        return word
    return _train(list(itertools.compress(takes, ~is_odd)))._replace(odd_takes=is_odd)


def _train(takes: Sequence[Take]) -> Word:
    voices = [take.scores.voice for take in takes if take.scores.voice]
    spoken = [_spoken_steps(take) for take in takes]
    # The take of middling length gives the first means. Aligning the others with it trims them of
    # whatever else they hold.
    usual = int(np.argsort([len(steps) for steps in spoken])[(len(takes) - 1) // 2])
    n_states = max(MIN_STATES, round(len(spoken[usual]) / STEPS_A_STATE))
    means = unit(even_means(voices[usual].directions[spoken[usual]], n_states))
    is_paused = np.ones(len(voices[usual].levels), np.float32)
    for start, end in takes[usual].parts:
        is_paused[start:end] = 0
    is_pause = even_means(is_paused[spoken[usual], None], n_states)[:, 0] >= 0.5

    sequences = []
    for voice in voices:
        if (states := _align(voice, means, is_pause)) is not None:
            stays = is_pause[states] & (np.diff(states, prepend=-1) == 0)
            sequences.append(voice.directions[(states >= 0) & ~stays])
    means = unit(train_hmm(sequences, means, 1 / SHARPNESS)[0])

    pronunciations = learn_pronunciations(list(map(_spoken_scores, takes)))
    phones = pronunciations.readings[0]
    profiles = [
        profile(take.scores, _states(take, voice, means, is_pause), n_states, phones)
        for take, voice in zip(takes, voices, strict=True)
    ]
    return Word(
        means,
        is_pause,
        max(take.longest_pause_steps for take in takes) if is_pause.any() else 0,
        np.zeros(len(takes), bool),
        pronunciations,
        stacked(profiles),
    )


def _spoken_steps(take: Take) -> NDArray[np.intp]:
    parts = [np.arange(start, end + PAUSE_STEPS) for start, end in take.parts]
    return np.concatenate(parts)[:-PAUSE_STEPS]


def _align(
    voice: VoiceFrames, means: Frames, is_pause: NDArray[np.bool_]
) -> NDArray[np.int32] | None:
    return align_states(state_scores(voice, means, is_pause, STRAY_SOUND_NATS))


def _states(
    take: Take, voice: VoiceFrames, means: Frames, is_pause: NDArray[np.bool_]
) -> NDArray[np.int32]:
    if (states := _align(voice, means, is_pause)) is None:  # far shorter than the others
        states, steps = np.full(len(voice.levels), -1, np.int32), _spoken_steps(take)
        states[steps] = np.arange(len(steps)) * len(means) // len(steps)
    return states


def _spoken_scores(take: Take) -> PhoneScores:
    start, end = take.parts[0][0], take.parts[-1][1]
    return take.scores.phones.between(max(start - MARGIN_STEPS, 0), end + MARGIN_STEPS)
