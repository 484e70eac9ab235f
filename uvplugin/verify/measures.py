"""What the N-best list and the alignment say for and against the best candidate.

The garbage model is a free phone loop, whose best path takes the best column of every frame. A
path's *shortfall* is how many nats it lies behind that.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.features import Frames
from uvplugin.acoustic.network import PhoneScores
from uvplugin.acoustic.phones import NO_PHONE
from uvplugin.ranking import N_RANKS, RIVAL_NATS, Hypothesis
from uvplugin.search.viterbi import Path
from uvplugin.verify.ncm import TriphoneStatistics, Vector, phone_ratios, soft_minimum

FRAME_MARGIN_NATS = 60.0
UNHURRIED_FRAMES = 6.0  # a phone; a click or a scrap of a word matches only if it is squeezed
# The soft minimum's weight for: the CTC shortfall, the best anti-phone, the mean anti-phone.
NCM_WEIGHTS = np.array([-1.0, -1.5, -0.5])
# The entries of the evidence that describe the command. For all others, higher is better.
CONTEXT = ("log_length", "shortness")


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
    frame_shortfall: float
    unexplained: float  # the frame head's shortfall where the command has silence
    margin: float  # over the closest other meaning, pooled
    frame_margin: float
    pace: float  # frames a phone
    span: tuple[int, int]  # the frames from the first phone to the last

    def ncm(self, statistics: TriphoneStatistics) -> Vector:
        return soft_minimum(statistics.standardised(self.phones, self.phone_scores), NCM_WEIGHTS)

    def evidence(self, statistics: TriphoneStatistics) -> dict[str, float]:
        """The verifier's input, with long tails drawn in so that Gaussians describe them."""
        n_phones, (nbest, garbage, naverage) = len(self.phones), self.ranks
        ncm, ncm_best_rival, ncm_mean_rival = self.ncm(statistics)
        return {
            "log_length": np.log(n_phones),
            "shortness": 1 / n_phones,
            "nbest": -nbest[0],
            "naverage": squash(naverage[0]),
            "garbage": squash(garbage[0]),
            "garbage_total": squash(garbage[0] * n_phones),
            "garbage_second": -squash(garbage[1]),
            "garbage_third": -squash(garbage[2]),
            "ncm": ncm,
            "ncm_best_rival": ncm_best_rival,
            "ncm_mean_rival": ncm_mean_rival,
            "worst_word": -squash(self.worst_word),
            "inserted": -squash(self.inserted),
            "frame_shortfall": -squash(self.frame_shortfall),
            "unexplained": -squash(self.unexplained),
            "pace": np.log(min(self.pace, UNHURRIED_FRAMES)),
            "margin": self.margin,
            "frame_margin": squash(self.frame_margin / 5),
        }


def measure(scores: PhoneScores, ranked: list[Hypothesis]) -> Measures:
    """For distinct meanings, best first, whose paths were found in ``scores.ctc``."""
    (command, path, aligned), *rivals = ranked
    is_phone = aligned.segments[:, 0] != NO_PHONE
    segments = aligned.segments[is_phone]

    garbage = float(scores.ctc.max(axis=1).sum(dtype=float))
    ranks = np.full(N_RANKS, path.score - RIVAL_NATS)  # a filler stands in for a missing rank
    found = [hypothesis.path.score for hypothesis in ranked]
    ranks[: len(found)] = np.maximum(found, ranks[: len(found)])

    # Each frame's CTC shortfall is charged to the phone whose spike is nearest.
    shortfalls, columns = _shortfalls(scores.ctc, path)
    centres = path.segments[path.segments[:, 0] != NO_PHONE, 1:].mean(axis=1) - 0.5
    owners = np.searchsorted((centres[1:] + centres[:-1]) / 2, np.arange(len(shortfalls)))
    by_phone = np.bincount(owners, shortfalls, len(segments))
    lengths = np.array([len(word.phones) for word in command.typed_words])
    by_word = np.add.reduceat(by_phone, np.cumsum(lengths) - lengths)
    frame_shortfalls, frame_columns = _shortfalls(scores.frames, aligned)

    margin, frame_margin = RIVAL_NATS, FRAME_MARGIN_NATS
    if rivals:
        margin = min(margin, *(path.pooled_score - rival.path.pooled_score for rival in rivals))
        lead = aligned.score - max(rival.aligned.score for rival in rivals)
        frame_margin = float(np.clip(lead, -frame_margin, frame_margin))
    return Measures(
        ranks=rank_measures(ranks, garbage, len(segments)),
        phones=segments[:, 0],
        phone_scores=np.column_stack([-squash(by_phone), phone_ratios(scores.frames, segments)]),
        worst_word=float((by_word / np.sqrt(lengths)).max()),
        inserted=float(shortfalls[columns == NO_PHONE].sum()),
        frame_shortfall=float(frame_shortfalls.sum()),
        unexplained=float(frame_shortfalls[frame_columns == NO_PHONE].sum()),
        margin=margin,
        frame_margin=frame_margin,
        pace=float(np.mean(segments[:, 2] - segments[:, 1])),
        span=(int(segments[0, 1]), int(segments[-1, 2])),
    )


def _shortfalls(loglik: Frames, path: Path) -> tuple[Vector, NDArray[np.int32]]:
    """For each frame: the shortfall, and the path's column."""
    columns = path.columns
    return (loglik.max(axis=1) - loglik[np.arange(len(loglik)), columns]).astype(float), columns


def squash(value: Any) -> Any:
    return np.sign(value) * np.log1p(np.abs(value))
