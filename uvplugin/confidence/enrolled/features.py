"""Measures what speaks for and against a segment being one recorded phrase."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from uvplugin.acoustic.features import Frames
from uvplugin.acoustic.phones import NO_PHONE
from uvplugin.acoustic.scores import SHARPNESS, AcousticScores
from uvplugin.confidence.enrolled import pitch
from uvplugin.confidence.features import RankMeasures, rank_measures, squash
from uvplugin.confidence.ncm import TriphoneStatistics, soft_minimum, triphones
from uvplugin.decode.nbest import N_RANKS
from uvplugin.decode.whole_words import Match
from uvplugin.enrolled import distance
from uvplugin.enrolled.distance import pooled, smoothed, state_distances
from uvplugin.enrolled.word import MARGIN_STEPS, Profile, Word, profile, unit

AUDIBLE_NATS = 7.0
STRAY_LEVELS = (-3.5, -1.5)  # speech beside the phrase counts from 15 dB below it, fully from 6.5
FILLER_NATS = 5.0  # a step, behind the garbage model: what stands in for a missing rank
GARBAGE_DISTANCE = 0.5
SYLLABLE_STATES = 7
DECOY_REACH_STEPS = 15
ANTI_PHONE_WEIGHTS = np.array([-1.5, -0.5])  # against the best anti-phone, and the mean one
USUAL_DISTANCE = 0.3  # assumed of a word with one take
LEAST_DISTANCE = 0.07  # copies of one take say nothing of how the next will differ
# Evidence that describes the word or the room. For all other evidence, higher is better.
PHRASE_CONTEXT = (
    "log_length",
    "few_takes",
    "one_take",
    "own_distance",
    "own_pitch_shape",
    "own_shortfall",
    "clarity",
    "noise",
)


class TakeStatistics(NamedTuple):
    """Where a phrase's own takes lie, which a match with it is measured against."""

    word: Word
    weights: Frames
    centre: Frames
    context: dict[str, float]

    @classmethod
    def of(cls, word: Word) -> "TakeStatistics":
        takes, weights = word.takes, word.weights
        total = takes.directions.sum(axis=0)
        own = [pooled(state_distances(one, unit(total - one)), weights) for one in takes.directions]
        context = {
            "log_length": np.log(len(word.means)),
            "few_takes": 1 / word.n_takes,
            "own_distance": np.log(
                max(np.median(own), LEAST_DISTANCE) if own[1:] else USUAL_DISTANCE
            ),
            "own_pitch_shape": pitch.usual_shape(takes),
            "own_shortfall": squash(word.pronunciations.own_gap / 4),
            "one_take": word.n_takes == 1,
        }
        return cls(word, weights, unit(total), context)


class AlignedMatch(NamedTuple):
    """An utterance, taken for one word."""

    said: Profile
    floor: float  # the level between the sounds, in nats below the loudest
    unexplained: float  # steps of speech outside the word
    garbage_gap: float  # of its learned pronunciation, behind the free phone loop
    decoy_lead: float
    ranks: RankMeasures
    rank: int


def aligned_match(
    scores: AcousticScores, word: Word, matches: Sequence[Match], rank: int
) -> AlignedMatch:
    voice, match = scores.voice, matches[rank]
    assert voice is not None
    start, end = match.span
    garbage = voice.garbage_score
    ranks = np.full(N_RANKS, min(garbage - FILLER_NATS * (end - start), matches[-1].score))
    ranks[: len(matches)] = [other.score for other in matches]
    stray = (1 - np.exp(scores.phones.frames[:, NO_PHONE])) * np.interp(
        voice.levels, STRAY_LEVELS, [0, 1]
    )
    stray[max(start - 1, 0) : end + 1] = 0
    ctc = scores.phones.ctc[max(start - DECOY_REACH_STEPS, 0) : end + MARGIN_STEPS]
    garbage_gap = word.pronunciations.garbage_gap(ctc)
    return AlignedMatch(
        profile(scores, match.states, len(word.means), word.pronunciations.readings[0]),
        max(float(np.quantile(voice.levels, 0.15)), -2 * AUDIBLE_NATS),
        float(stray.sum()),
        garbage_gap,
        garbage_gap - word.pronunciations.decoy_gap(ctc),
        rank_measures(ranks, garbage, end - start),
        rank,
    )


def replayed(word: Word, take: int) -> AlignedMatch:
    """A take as an utterance, in a quiet room and with no rivals."""
    said = word.take(take)
    scores = -SHARPNESS * state_distances(said.directions, word.means) @ said.counts
    garbage = -SHARPNESS * GARBAGE_DISTANCE * (n_steps := said.counts.sum())
    ranks = np.array([scores, *[garbage - FILLER_NATS * n_steps] * (N_RANKS - 1)])
    garbage_gap, measures = word.pronunciations.own_gap, rank_measures(ranks, garbage, n_steps)
    return AlignedMatch(said, -AUDIBLE_NATS, 0.0, garbage_gap, -np.inf, measures, 0)


def reported(heard: AlignedMatch, found: dict[str, float]) -> dict[str, Any]:
    """For a result's ``measures``."""
    distances = {"distance": np.exp(-found["distance"]), "pitch": found["pitch_shape"] ** 2}
    return {"ncm": found["ncm"], **heard.ranks._asdict(), **distances}


def evidence(
    reference: TakeStatistics, heard: AlignedMatch, statistics: TriphoneStatistics
) -> dict[str, float]:
    (word, weights, centre, context), said = reference, heard.said
    takes = word.takes
    distances = state_distances(said.directions, centre)
    phone_distances = 1.001 - np.sqrt(said.posteriors * takes.posteriors.mean(axis=0)).sum(axis=1)
    audible = max(heard.floor, -AUDIBLE_NATS)
    levels = np.maximum(said.levels, audible) - np.maximum(takes.levels.mean(axis=0), audible)
    voicing = pitch.trust(said) - pitch.trust(takes).mean(axis=0)
    clarity = 2 / (1 / said.clarity + 1 / takes.clarity.mean(axis=0))
    spoken = ~word.is_pause
    pace = np.log((said.counts @ spoken) / np.median(takes.counts @ spoken))
    # NCM, by the tri-phone's usual scores and by this word's own.
    context_phones = triphones(np.array(word.pronunciations.readings[0], np.int32))
    means, deviations = (table[context_phones][:, 1:] for table in statistics)
    ncm = soft_minimum((said.phone_scores - means) / deviations, ANTI_PHONE_WEIGHTS)
    own_ncm = soft_minimum(
        (said.phone_scores - takes.phone_scores.mean(axis=0)) / deviations, ANTI_PHONE_WEIGHTS
    )

    def mean(values: Frames) -> float:
        return float(values @ weights / weights.sum())

    found = context | {
        "clarity": np.log(mean(said.clarity)),
        "noise": heard.floor,
        "nbest": -heard.ranks.nbest[heard.rank],
        "garbage": squash(heard.ranks.garbage[heard.rank]),
        "naverage": squash(heard.ranks.naverage[heard.rank]),
        "ncm": squash(ncm[0]),
        "own_ncm": squash(own_ncm[0]),
        "own_ncm_mean_rival": squash(own_ncm[1]),
        "distance": -np.log(pooled(distances, weights)),
        "clear_distance": -np.log(pooled(distances * clarity, weights)),
        "worst_syllable": -np.log(smoothed(distances, weights, SYLLABLE_STATES).max()),
        "worst_sound": -np.log(
            smoothed(
                (distances + phone_distances / 3) * clarity, weights, distance.LOCAL_STATES
            ).max()
        ),
        "shortfall": -squash(heard.garbage_gap / 4),
        "nearest_take": -np.log(distance.nearest_distance(said, takes, weights)),
        "loudness": -mean(abs(levels)),
        "voicing_lost": -mean(np.maximum(-voicing, 0)),
        "voicing_added": -mean(np.maximum(voicing, 0)),
        "hurried": min(pace, 0),
        "drawn_out": -max(pace, 0),
        "unexplained": -squash(heard.unexplained / 3),
    }
    found |= {name: -value for name, value in pitch.departures(said, takes).items()}
    return {name: float(value) for name, value in found.items()}
