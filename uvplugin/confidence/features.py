"""Measures what the N-best list and the alignment say for and against the best hypothesis.

The garbage model is a free phone loop, whose best path takes the best column of every frame. A
path's *garbage gap* is how many nats it lies behind that. The features' names are those in the
model folder's verifier.npz, where the frame head's gap is ``frame_shortfall``.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.features import Frames, Vector
from uvplugin.acoustic.phone_ratios import phone_ratios
from uvplugin.acoustic.phones import NO_PHONE
from uvplugin.acoustic.scores import BOUNDARY, CLOSES, EDGE_NATS, OPENS, UNBROKEN, PhoneScores
from uvplugin.confidence.ncm import TriphoneStatistics, soft_minimum
from uvplugin.decode.nbest import N_RANKS, RIVAL_NATS, Hypothesis
from uvplugin.search.viterbi import BestPath

FRAME_MARGIN_NATS = 60.0
LEAD_NATS = 40.0
MOST_PHONES, PHONE_LEAK = 8.0, 0.02  # a step, so that scattered slips do not add up to a word
BREAK_STEPS = 6  # a break this near to an end of the command may have cut something off
UNHURRIED_FRAMES = 6.0  # a phone; a click or a scrap of a word matches only if it is squeezed
# The soft minimum's weight for: the CTC gap, the best anti-phone, the mean anti-phone.
NCM_WEIGHTS = np.array([-1.0, -1.5, -0.5])
# The entries of the evidence that describe the command. For all others, higher is better.
COMMAND_CONTEXT = ("log_length", "shortness", "log_words", "clarity")
N_WORD_CONTEXT = 4  # the first columns of the evidence on each word
# Words that people swallow or swap without changing what they mean.
MINOR_WORDS = frozenset({"a", "an", "the", "i", "me", "to", "of", "and", "with", "can", "could"})


class RankMeasures(NamedTuple):
    """Greenland, Wong and Kunov's three measures at each rank."""

    nbest: Vector
    garbage: Vector
    naverage: Vector


def rank_measures(scores: Vector, garbage: float, length: float) -> RankMeasures:
    """From ranked log likelihoods. The last two are in nats for each unit of ``length``."""
    return RankMeasures(
        scores / (scores.sum() + garbage),
        (scores - garbage) / length,
        (scores - scores.mean()) / length,
    )


@dataclass(frozen=True)
class ConfidenceFeatures:
    ranks: RankMeasures  # in nats a phone
    # The best candidate's phones, and [phone, kind] the raw scores that NCM standardises.
    phones: NDArray[np.int32]
    phone_scores: Vector
    whole: dict[str, float]  # the evidence on the whole command that needs no statistics
    pooled: float  # the log probability of its meaning
    lengths: NDArray[np.intp]  # for each word: its phones
    words: Vector  # and whether it is minor, its gap in each head, and its pace
    steps: NDArray[np.int32]  # where each phone starts and ends

    @property
    def span(self) -> tuple[int, int]:
        return int(self.steps[0, 0]), int(self.steps[-1, 1])

    def evidence(self, statistics: TriphoneStatistics) -> dict[str, float]:
        """The verifier's input."""
        standardised = statistics.standardised(self.phones, self.phone_scores)
        ncm, ncm_best_rival, _ = soft_minimum(standardised, NCM_WEIGHTS)
        return self.whole | {"ncm": ncm, "ncm_best_rival": ncm_best_rival}

    def word_evidence(self, statistics: TriphoneStatistics) -> Vector:
        """A row for each word: what kind it is, and then how well it was heard."""
        is_minor, garbage_gap, frame_gap, pace = self.words.T
        firsts = np.cumsum(self.lengths) - self.lengths
        scores = squash(statistics.standardised(self.phones, self.phone_scores)[:, :2])
        return np.column_stack(
            [
                *(is_minor, 1 / self.lengths, np.full(len(firsts), self.whole["clarity"])),
                (firsts == 0) | (firsts == firsts[-1]),
                *(-squash(garbage_gap), -squash(garbage_gap / self.lengths), -squash(frame_gap)),
                np.log(np.minimum(pace, UNHURRIED_FRAMES)),
                np.minimum.reduceat(self.phone_scores[:, 0], firsts),
                np.minimum.reduceat(scores, firsts),
                np.add.reduceat(scores, firsts) / self.lengths[:, None],
            ]
        )


def measure(scores: PhoneScores, ranked: Sequence[Hypothesis]) -> ConfidenceFeatures:
    """For distinct meanings, best first, whose paths were found in ``scores.ctc``."""
    (command, path, aligned), *rivals = ranked
    is_phone = aligned.segments[:, 0] != NO_PHONE
    segments = aligned.segments[is_phone]

    garbage = float(scores.ctc.max(axis=1).sum(dtype=float))
    ranks = np.full(N_RANKS, path.score - RIVAL_NATS)  # a filler stands in for a missing rank
    found = [hypothesis.path.score for hypothesis in ranked]
    ranks[: len(found)] = np.maximum(found, ranks[: len(found)])

    # Each frame's CTC gap is charged to the phone whose spike is nearest.
    gaps, columns = _gaps(scores.ctc, path)
    spikes = path.segments[path.segments[:, 0] != NO_PHONE, 1:]
    centres = spikes.mean(axis=1) - 0.5
    heard = scores.spikes()
    balance = np.bincount(heard, np.exp(scores.ctc[heard].max(axis=1)), len(gaps))
    balance[spikes[:, 0]] -= 1
    owners = np.searchsorted((centres[1:] + centres[:-1]) / 2, np.arange(len(gaps)))
    by_phone = np.bincount(owners, gaps, len(segments))
    lengths = np.array([len(word.phones) for word in command.typed_words])
    firsts = np.cumsum(lengths) - lengths
    by_word = np.add.reduceat(by_phone, firsts)
    frame_gaps, frame_columns = _gaps(scores.frames, aligned)
    starts, ends = segments[firsts, 1], segments[firsts + lengths - 1, 2]
    summed = np.append(0, np.cumsum(frame_gaps))
    is_minor = [word.text in MINOR_WORDS for word in command.typed_words]

    margin, frame_margin = RIVAL_NATS, FRAME_MARGIN_NATS
    lead = min([LEAD_NATS, *(ranked[0].score - rival.score for rival in rivals)])
    if rivals:
        margin = min(margin, *(path.pooled_score - rival.path.pooled_score for rival in rivals))
        ahead = aligned.score - max(rival.aligned.score for rival in rivals)
        frame_margin = float(np.clip(ahead, -frame_margin, frame_margin))
    rank = rank_measures(ranks, garbage, n_phones := len(segments))
    pooled, outside = min(path.pooled_score, 0.0), (gaps[: spikes[0, 0]], gaps[spikes[-1, 1] :])
    whole = {  # long tails are drawn in, so that Gaussians describe them
        "log_length": np.log(n_phones),
        "shortness": 1 / n_phones,
        "log_words": np.log(len(lengths)),
        "clarity": float(np.exp(scores.frames[frame_columns != NO_PHONE].max(axis=1)).mean()),
        "nbest": -rank.nbest[0],
        "naverage": squash(rank.naverage[0]),
        "garbage": squash(rank.garbage[0]),
        "garbage_total": squash(rank.garbage[0] * n_phones),
        "garbage_pooled": squash(pooled),
        "garbage_second": -squash(rank.garbage[1]),
        "garbage_third": -squash(rank.garbage[2]),
        "worst_word": -squash((by_word / np.sqrt(lengths)).max()),
        # The gap on phones that the command has no place for, and the part of it before and after.
        "inserted": -squash(gaps[columns == NO_PHONE].sum()),
        "inserted_outside": -squash(sum(part.sum() for part in outside)),
        # The most phones heard beyond its own in any stretch, and the most that are lacking.
        "inserted_phones": -_longest_rise(balance),
        "lacking_phones": -_longest_rise(-balance),
        "frame_shortfall": -squash(frame_gaps.sum()),
        "unexplained": -squash(frame_gaps[frame_columns == NO_PHONE].sum()),  # in its silences
        "pace": np.log(min(np.mean(segments[:, 2] - segments[:, 1]), UNHURRIED_FRAMES)),
        "margin": margin,  # over the closest other meaning: by the CTC head, the frame head, both
        "frame_margin": squash(frame_margin / 5),
        "margin_of_both": np.sqrt(lead),
    } | _edges(scores.edges, starts, ends)
    phone_scores = np.column_stack([-squash(by_phone), phone_ratios(scores.frames, segments)])
    paces = (ends - starts) / lengths
    words = np.column_stack([is_minor, by_word, summed[ends] - summed[starts], paces])
    phones, steps = segments[:, 0], segments[:, 1:]
    return ConfidenceFeatures(rank, phones, phone_scores, whole, pooled, lengths, words, steps)


def _longest_rise(balance: NDArray[Any]) -> float:
    running = np.append(0, np.cumsum(balance - PHONE_LEAK))
    return min(float((running - np.minimum.accumulate(running)).max()), MOST_PHONES)


def _edges(edges: Frames, starts: NDArray[np.int32], ends: NDArray[np.int32]) -> dict[str, float]:
    """The log odds of a pause before and after it; and at each end, of a word's edge, no break."""
    first, last = edges[starts[0] : ends[0]], edges[starts[-1] : ends[-1]]
    found = {"opens": first[:, OPENS].mean(), "closes": last[:, CLOSES].mean()}
    for name, at, rows in (("first", starts[0], first[:2]), ("last", ends[-1], last[-2:])):
        found[name] = rows[:, BOUNDARY].max()
        near = edges[max(at - BREAK_STEPS, 0) : at + BREAK_STEPS]
        found[f"{name}_unbroken"] = near[:, UNBROKEN].min()
    return {f"edge_{k}": min(max(float(v), -EDGE_NATS), EDGE_NATS) for k, v in found.items()}


def _gaps(loglik: Frames, path: BestPath) -> tuple[Vector, NDArray[np.int32]]:
    """For each frame: the gap, and the path's column."""
    columns = path.columns
    return (loglik.max(axis=1) - loglik[np.arange(len(loglik)), columns]).astype(float), columns


def squash(value: Any) -> Any:
    return np.sign(value) * np.log1p(np.abs(value))
