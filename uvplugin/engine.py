"""Takes one segment through the stages: score, decode, confidence and decide."""

import copy
from collections.abc import Sequence

from uvplugin.acoustic.features import Frames
from uvplugin.acoustic.scores import AcousticScores
from uvplugin.confidence.enrolled.commands import EnrolledCommands
from uvplugin.confidence.posterior import Evidence, Hypotheses, posterior
from uvplugin.confidence.scorer import HypothesisScorer
from uvplugin.decision.calibration import background_trials, with_priors
from uvplugin.decision.policy import decide
from uvplugin.decision.recognition import Recognition, Situation
from uvplugin.decision.selection import clearer, may_hide_call
from uvplugin.decision.thresholds import Thresholds
from uvplugin.decode.grammar import GrammarDecoder
from uvplugin.decode.keywords import spotter_of
from uvplugin.decode.nbest import IsActive, always
from uvplugin.grammar.intents import IntentSet
from uvplugin.model_bundle import ModelBundle
from uvplugin.vad.segmenter import WHOLE, Segment


class Engine:
    """Nothing in it changes once it is built, so threads and streams may share one."""

    def __init__(
        self,
        intent_set: IntentSet,
        bundle: ModelBundle,
        is_active: IsActive = always,
        false_accepts_per_hour: float | None = None,
    ) -> None:
        """Intents that are listened for only briefly, such as answers, need no budget."""
        self.intent_set, self.bundle = intent_set, bundle
        self.decoder = decoder = GrammarDecoder(intent_set, is_active)
        self.call_spotter = spotter_of(intent_set, calls=True)
        self.keyword_spotter = spotter_of(intent_set, calls=False)
        self.spotters = [one for one in (self.call_spotter, self.keyword_spotter) if one]
        self.has_calls = any(intent.call for intent in intent_set.intents.values())
        self.enrolled = None  # as it is before any correction
        if words := [bundle.words.word(one) for one in decoder.grammar.recordings]:
            self.enrolled = EnrolledCommands(decoder, words, bundle.voice_verifier, bundle.verifier)
        scorer = HypothesisScorer(bundle.verifier, self.enrolled, is_active)
        self._per_hour, self._trials = false_accepts_per_hour or 0.0, []
        if self._per_hour:
            self._trials = background_trials(intent_set, decoder, self.spotters, scorer, bundle)
        self._calibrate(scorer)

    def with_scorer(self, scorer: HypothesisScorer) -> "Engine":
        """A copy that scores with this one, and has the thresholds that go with it."""
        (engine := copy.copy(self))._calibrate(scorer)
        return engine

    def score(
        self, log_mels: Frames, first_step: int, pauses: Sequence[range] = ()
    ) -> AcousticScores:
        with_voice = bool(self.enrolled or self.intent_set.answers)
        return self.bundle.acoustic_model.score(log_mels, first_step, with_voice, pauses)

    def recognize(self, scores: AcousticScores, segment: Segment = WHOLE) -> Recognition:
        """As one command; or, if it is none, as other speech with a keyword in it."""
        decoded = self.decoder.decode(scores)
        evidence = self.scorer.evidence(decoded, segment)
        whole = decide(evidence, Situation(self.thresholds))
        if whole.is_rejected:
            return self.spot(scores, segment) or whole
        if self.call_spotter and may_hide_call(whole):
            calls = self.scorer.spotted(self.call_spotter.spot(scores, self.decoder))
            if call := self._decide_spot(calls, scores, segment):
                return clearer(whole, call)
        return whole

    def spot(self, scores: AcousticScores, segment: Segment = WHOLE) -> Recognition | None:
        """The first keyword that is not rejected: a call for help, a typed one, a recorded one."""
        for spotter in self.spotters if len(scores.phones.spikes()) else ():
            spotted = self.scorer.spotted(spotter.spot(scores, self.decoder))
            if found := self._decide_spot(spotted, scores, segment):
                return found
        enrolled = self.scorer.enrolled
        return self._decide_spot(enrolled.spot(scores), scores, segment) if enrolled else None

    def _decide_spot(
        self, spotted: Hypotheses, scores: AcousticScores, segment: Segment
    ) -> Recognition | None:
        if (odds := posterior(spotted)) is None or not odds.best.command.intent.is_keyword:
            return None
        evidence = Evidence(scores, segment, odds, is_spotted=True, has_phones=True)
        found = decide(evidence, Situation(self.thresholds))
        return None if found.is_rejected else found

    def _calibrate(self, scorer: HypothesisScorer) -> None:
        self.scorer, self.false_alarms = scorer, with_priors(self._trials, scorer)
        self.thresholds = Thresholds.within(self._per_hour, self.false_alarms)
