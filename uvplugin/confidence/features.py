"""What the N-best list and the alignment say for and against the best candidate.

The garbage model is a free phone loop, whose best path takes the best column of every frame. A
path's *shortfall* is how many nats it lies behind that.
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
# The soft minimum's weight for: the CTC shortfall, the best anti-phone, the mean anti-phone.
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
class Measures:
    ranks: RankMeasures  # in nats a phone
    # The best candidate's phones, and [phone, kind] the raw scores that NCM standardises.
    phones: NDArray[np.int32]
    phone_scores: Vector
    worst_word: float  # its shortfall over the root of its length
    inserted: float  # the shortfall on phones that the command has no place for
    outside: float  # the part of that before and after it
    surplus: float  # the most phones heard beyond its own in any stretch, and the most lacking
    lacking: float
    frame_gap: float
    unexplained: float  # the frame head's shortfall where the command has silence
    margin: float  # over the closest other meaning, pooled
    frame_margin: float
    lead: float  # by both heads
    pace: float  # frames a phone
    pooled: float  # the log probability of its meaning
    clarity: float  # how sure the frame head is of any phone
    edges: (
        Vector  # log odds of a pause before and after it, and for each end: a word's edge, no break
    )
    lengths: NDArray[np.intp]  # for each word: its phones
    words: Vector  # and whether it is minor, its shortfall in each head, and its pace
    steps: NDArray[np.int32]  # where each phone starts and ends

    @property
    def span(self) -> tuple[int, int]:
        return int(self.steps[0, 0]), int(self.steps[-1, 1])

    def ncm(self, statistics: TriphoneStatistics) -> Vector:
        return soft_minimum(statistics.standardised(self.phones, self.phone_scores), NCM_WEIGHTS)

    def evidence(self, statistics: TriphoneStatistics) -> dict[str, float]:
        """The verifier's input, with long tails drawn in so that Gaussians describe them."""
        n_phones, (nbest, garbage, naverage) = len(self.phones), self.ranks
        ncm, ncm_best_rival, _ = self.ncm(statistics)
        opens, closes, first_edge, last_edge, first_unbroken, last_unbroken = self.edges
        return {
            "log_length": np.log(n_phones),
            "shortness": 1 / n_phones,
            "log_words": np.log(len(self.lengths)),
            "clarity": self.clarity,
            "nbest": -nbest[0],
            "naverage": squash(naverage[0]),
            "garbage": squash(garbage[0]),
            "garbage_total": squash(garbage[0] * n_phones),
            "garbage_pooled": squash(self.pooled),
            "garbage_second": -squash(garbage[1]),
            "garbage_third": -squash(garbage[2]),
            "ncm": ncm,
            "ncm_best_rival": ncm_best_rival,
            "worst_word": -squash(self.worst_word),
            "inserted": -squash(self.inserted),
            "inserted_outside": -squash(self.outside),
            "inserted_phones": -self.surplus,
            "lacking_phones": -self.lacking,
            "frame_shortfall": -squash(self.frame_gap),
            "unexplained": -squash(self.unexplained),
            "pace": np.log(min(self.pace, UNHURRIED_FRAMES)),
            "margin": self.margin,
            "frame_margin": squash(self.frame_margin / 5),
            "edge_opens": opens,
            "edge_closes": closes,
            "edge_first": first_edge,
            "edge_last": last_edge,
            "edge_first_unbroken": first_unbroken,
            "edge_last_unbroken": last_unbroken,
            "margin_of_both": np.sqrt(self.lead),
        }

    def word_evidence(self, statistics: TriphoneStatistics) -> Vector:
        """A row for each word: what kind it is, and then how well it was heard."""
        is_minor, garbage_gap, frame_gap, pace = self.words.T
        firsts = np.cumsum(self.lengths) - self.lengths
        scores = squash(statistics.standardised(self.phones, self.phone_scores)[:, :2])
        return np.column_stack(
            [
                *(is_minor, 1 / self.lengths, np.full(len(firsts), self.clarity)),
                (firsts == 0) | (firsts == firsts[-1]),
                *(-squash(garbage_gap), -squash(garbage_gap / self.lengths), -squash(frame_gap)),
                np.log(np.minimum(pace, UNHURRIED_FRAMES)),
                np.minimum.reduceat(self.phone_scores[:, 0], firsts),
                np.minimum.reduceat(scores, firsts),
                np.add.reduceat(scores, firsts) / self.lengths[:, None],
            ]
        )


def measure(scores: PhoneScores, ranked: Sequence[Hypothesis]) -> Measures:
    """For distinct meanings, best first, whose paths were found in ``scores.ctc``."""
    (command, path, aligned), *rivals = ranked
    is_phone = aligned.segments[:, 0] != NO_PHONE
    segments = aligned.segments[is_phone]

    garbage = float(scores.ctc.max(axis=1).sum(dtype=float))
    ranks = np.full(N_RANKS, path.score - RIVAL_NATS)  # a filler stands in for a missing rank
    found = [hypothesis.path.score for hypothesis in ranked]
    ranks[: len(found)] = np.maximum(found, ranks[: len(found)])

    # Each frame's CTC shortfall is charged to the phone whose spike is nearest.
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
    return Measures(
        ranks=rank_measures(ranks, garbage, len(segments)),
        phones=segments[:, 0],
        phone_scores=np.column_stack([-squash(by_phone), phone_ratios(scores.frames, segments)]),
        worst_word=float((by_word / np.sqrt(lengths)).max()),
        inserted=float(gaps[columns == NO_PHONE].sum()),
        outside=float(gaps[: spikes[0, 0]].sum() + gaps[spikes[-1, 1] :].sum()),
        surplus=_longest_rise(balance),
        lacking=_longest_rise(-balance),
        frame_gap=float(frame_gaps.sum()),
        unexplained=float(frame_gaps[frame_columns == NO_PHONE].sum()),
        margin=margin,
        frame_margin=frame_margin,
        lead=lead,
        pace=float(np.mean(segments[:, 2] - segments[:, 1])),
        pooled=min(path.pooled_score, 0.0),
        clarity=float(np.exp(scores.frames[frame_columns != NO_PHONE].max(axis=1)).mean()),
        edges=_edges(scores.edges, starts, ends),
        lengths=lengths,
        words=np.column_stack(
            [is_minor, by_word, summed[ends] - summed[starts], (ends - starts) / lengths]
        ),
        steps=segments[:, 1:],
    )


def _longest_rise(balance: NDArray[Any]) -> float:
    running = np.append(0, np.cumsum(balance - PHONE_LEAK))
    return min(float((running - np.minimum.accumulate(running)).max()), MOST_PHONES)


def _edges(edges: Frames, starts: NDArray[np.int32], ends: NDArray[np.int32]) -> Vector:
    """From the frames of each word."""
    first, last = edges[starts[0] : ends[0]], edges[starts[-1] : ends[-1]]
    unbroken = edges[:, UNBROKEN]
    found = [
        *(first[:, OPENS].mean(), last[:, CLOSES].mean()),
        *(first[:2, BOUNDARY].max(), last[-2:, BOUNDARY].max()),
        *(
            unbroken[max(at - BREAK_STEPS, 0) : at + BREAK_STEPS].min()
            for at in (starts[0], ends[-1])
        ),
    ]
    return np.clip(np.array(found, float), -EDGE_NATS, EDGE_NATS)


def _gaps(loglik: Frames, path: BestPath) -> tuple[Vector, NDArray[np.int32]]:
    """For each frame: the shortfall, and the path's column."""
    columns = path.columns
    return (loglik.max(axis=1) - loglik[np.arange(len(loglik)), columns]).astype(float), columns


def squash(value: Any) -> Any:
    return np.sign(value) * np.log1p(np.abs(value))
