"""Scores a match with one recorded phrase, against its takes and any corrected clips."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from uvplugin.confidence.enrolled import features
from uvplugin.confidence.enrolled.features import AlignedMatch, TakeStatistics, evidence
from uvplugin.confidence.enrolled.verifier import VoiceVerifier
from uvplugin.confidence.ncm import TriphoneStatistics
from uvplugin.confidence.posterior import joint_log_odds
from uvplugin.enrolled.distance import nearest_distance
from uvplugin.enrolled.word import Profile

# Two models that judge one utterance share its faults, so their difference says more than either.
CONTRAST = 2.0
TAKE_LOG_ODDS = 3.0  # what counter-examples must leave to each enrolled take
DECOY_LOG_ODDS = 1.0  # of the phrase against a decoy that fits as well
LENIENCY = 2.0  # the most that a name gains for standing in a sentence; more lets its twins through
MAX_COUNTERS = 10
SAME_PHRASE_DISTANCE = 0.65  # a confirmed clip further from every take is some other wording


class PhraseScore(NamedTuple):
    likeness: float  # log odds from the matched sound alone, strictly: what tells words apart
    log_odds: float
    measures: dict[str, Any]


class PhraseScorer(NamedTuple):
    verifier: VoiceVerifier
    statistics: TriphoneStatistics
    reference: TakeStatistics
    any_tone: bool = False
    # Single clips to compare an utterance with: the word's own, and ones that were not the word.
    examples: tuple[TakeStatistics, ...] = ()
    counters: tuple[tuple[TakeStatistics, float], ...] = ()  # each with its handicap

    def score(self, heard: AlignedMatch, inside: bool = False) -> PhraseScore:
        found = evidence(self.reference, heard, self.statistics)
        match = strict = self.verifier.log_odds(found, any_tone=self.any_tone)
        clear = self._against_counters(heard)
        if inside:
            match = min(self.verifier.log_odds(found, inside=True), strict + LENIENCY)
        else:  # inside a sentence, a decoy would gain from the sounds of the words before
            clear = joint_log_odds(clear, DECOY_LOG_ODDS - heard.decoy_lead)
        log_odds = joint_log_odds(match, clear, self.verifier.whole_log_odds(found))
        return PhraseScore(joint_log_odds(strict, clear), log_odds, features.reported(heard, found))

    def left_out(self) -> list[float]:
        """How each take fares against the others."""
        word = self.reference.word
        return [
            self._log_odds(TakeStatistics.of(word.without(at)), features.replayed(word, at))
            for at in range(word.n_takes if word.n_takes > 1 else 0)
        ]

    def adapted(self, right: Sequence[Profile], wrong: Sequence[Profile]) -> "PhraseScorer":
        """Confirmed clips join the takes, but never outnumber them. The latest clips count."""
        word, weights = self.reference.word, self.reference.weights
        alike = [
            p for p in right if nearest_distance(p, word.takes, weights) < SAME_PHRASE_DISTANCE
        ]
        known = [*map(word.take, range(word.n_takes)), *alike[-word.n_takes :]]
        examples = tuple(TakeStatistics.of(word.with_takes([clip])) for clip in known)
        takes = [features.replayed(word, at) for at in range(word.n_takes if wrong else 0)]
        # Even without its own example to lean on, each take must stay clear of each counter.
        own = [
            self._best(examples[:at] + examples[at + 1 :] or examples, take)
            for at, take in enumerate(takes)
        ]
        counters = []
        for clip in wrong[-MAX_COUNTERS:]:
            counter = TakeStatistics.of(word.with_takes([clip]))
            lead = min(np.subtract(own, [self._log_odds(counter, take) for take in takes]))
            counters.append((counter, max(0.0, TAKE_LOG_ODDS / CONTRAST - lead)))
        reference = TakeStatistics.of(word.with_takes(known))
        return self._replace(reference=reference, examples=examples, counters=tuple(counters))

    def _against_counters(self, heard: AlignedMatch) -> float:
        if not self.counters:
            return math.inf
        nearest = max(self._log_odds(clip, heard) - handicap for clip, handicap in self.counters)
        return CONTRAST * (self._best(self.examples, heard) - nearest)

    def _best(self, clips: Sequence[TakeStatistics], heard: AlignedMatch) -> float:
        return max(self._log_odds(clip, heard) for clip in clips)

    def _log_odds(self, reference: TakeStatistics, heard: AlignedMatch) -> float:
        return self.verifier.log_odds(evidence(reference, heard, self.statistics))
