"""Turns what was decoded into evidence, for clips, streams, wake phrases and calibration alike."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from uvplugin.confidence.enrolled.commands import EnrolledCommands
from uvplugin.confidence.posterior import Evidence, Hypotheses, posterior
from uvplugin.confidence.typed import score_typed
from uvplugin.confidence.verifier import Verifier
from uvplugin.decode.grammar import DecodeResult
from uvplugin.decode.nbest import IsActive, always
from uvplugin.vad.segmenter import OVERLAP_STEPS, Segment

# Someone who speaks up over other talk is more likely than that talk to be giving a command.
FOREGROUND_LOG_ODDS = 2.0


class HypothesisScorer(NamedTuple):
    verifier: Verifier
    enrolled: EnrolledCommands | None = None
    is_active: IsActive = always
    biases: Mapping[str, float] = {}  # from the user's corrections, by each command's key

    def evidence(self, decoded: DecodeResult, segment: Segment) -> Evidence:
        """For the whole segment as one command, typed or recorded."""
        found, is_incomplete = self.verified(decoded)
        for at, (command, *_) in enumerate(found):
            log_prior = self.log_prior(command.key, command.intent.urgent, segment.is_foreground)
            found[at] = found[at].shifted(log_prior)
        spikes, margin = decoded.scores.phones.spikes(), OVERLAP_STEPS // 2
        is_cut = len(spikes) > 0 and (
            (segment.cut_start and spikes[0] < margin)
            or (segment.cut_end and spikes[-1] >= len(decoded.scores.phones.ctc) - margin)
        )
        return Evidence(
            decoded.scores,
            segment,
            posterior(self._in_context(found)),
            is_incomplete=is_incomplete,
            is_cut=bool(is_cut),
            has_phones=len(spikes) > 0,
        )

    def verified(self, decoded: DecodeResult) -> tuple[Hypotheses, bool]:
        """The odds from the sound alone, and whether it is rather the beginning of a command."""
        typed = score_typed(decoded, self.verifier)
        if not (self.enrolled and decoded.scores.voice):  # a reload may bring the first recording
            return typed, decoded.is_incomplete
        recorded, is_incomplete = self.enrolled.score(decoded.scores, needs_candidate=not typed)
        return typed + recorded, decoded.is_incomplete or is_incomplete

    def spotted(self, spots: Iterable[DecodeResult]) -> Hypotheses:
        """Those of the likeliest spot. No prior applies to them."""
        scored = (score_typed(spot, self.verifier) for spot in spots)
        return max(scored, key=lambda hypotheses: hypotheses[0].log_odds, default=[])

    def log_prior(self, key: str, is_urgent: bool | None, is_foreground: bool) -> float:
        """What is added to a command's log odds for reasons other than its sound."""
        return self.biases.get(key, 0.0) + FOREGROUND_LOG_ODDS * (is_foreground and not is_urgent)

    def _in_context(self, hypotheses: Hypotheses) -> Hypotheses:
        """A command that is switched off counts as other speech, so it cannot pass for its twin."""
        active = [one for one in hypotheses if self.is_active(one.command.intent)]
        texts = {one.command.text for one in active}
        others = (one.log_odds for one in hypotheses if one.command.text not in texts)
        other_speech = np.logaddexp.reduce([0.0, *others])
        return [one.shifted(-other_speech) for one in active]
