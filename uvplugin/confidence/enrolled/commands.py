"""Scores the recorded commands and list values, alone and among typed words."""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from uvplugin.acoustic.scores import AcousticScores
from uvplugin.confidence.enrolled.features import TakeStatistics, aligned_match
from uvplugin.confidence.enrolled.phrase import CONTRAST, PhraseScorer
from uvplugin.confidence.enrolled.verifier import VoiceVerifier
from uvplugin.confidence.posterior import Hypotheses, ScoredHypothesis, joint_log_odds
from uvplugin.confidence.typed import score_typed
from uvplugin.confidence.verifier import Verifier
from uvplugin.decode.grammar import GrammarDecoder
from uvplugin.decode.nbest import EnrolledSpan
from uvplugin.decode.whole_words import SPOT_STRAY_NATS, Matcher
from uvplugin.enrolled.distance import nearest_distance
from uvplugin.enrolled.word import MARGIN_STEPS, STRAY_SOUND_NATS, Profile, Word
from uvplugin.grammar.intents import Recording
from uvplugin.grammar.label import Label

# A word is worth verifying if it is this close to the best one, and to the garbage model.
RIVAL_NATS_A_STEP = 3.0
GARBAGE_NATS_A_STEP = 1.5
SPOT_LOG_ODDS = -4.0  # a stretch that is less likely a word is left to the typed words
PHRASE_LOG_CHANCES = 1.0
MAX_PHRASE_SPOTS = 8
DOUBTFUL_LOG_ODDS = -3.0
COPY_DISTANCE = 0.05


class PhraseHypothesis(NamedTuple):
    word: int
    log_odds: float
    span: tuple[int, int]  # steps of the stream
    said: Profile
    measures: dict[str, Any]


class EnrolledCommands:
    def __init__(
        self,
        decoder: GrammarDecoder,
        words: Sequence[Word],
        verifier: VoiceVerifier,
        typed_verifier: Verifier,
    ) -> None:
        """``words`` go with the recordings of the decoder's grammar."""
        self._decoder, self._typed_verifier = decoder, typed_verifier
        self._words, self._recordings = words, decoder.grammar.recordings
        self.commands = list(map(decoder.alone, self._recordings))  # what each means by itself
        self._is_phrase = [bool(c and c.is_recorded) for c in self.commands]
        # A call for help is not made in the voice that it was enrolled in.
        self._is_keyword = [bool(c and c.intent.is_keyword) for c in self.commands]
        self._scorers = [
            PhraseScorer(verifier, typed_verifier.statistics, TakeStatistics.of(word), any_tone)
            for word, any_tone in zip(words, self._is_keyword, strict=True)
        ]
        self._matcher = Matcher(words, range(len(words)))
        has_names = not all(self._is_phrase)
        self._has_company = decoder.has_skip_words or has_names or any(self._is_keyword)
        self.longest_steps = round(max(word.takes.counts.sum(axis=1).max() for word in words))
        self.longest_pause_steps = max(word.longest_pause_steps for word in words)

    def scorer_of(self, recording: Recording) -> PhraseScorer:
        return self._scorers[self._recordings.index(recording)]

    def score(self, scores: AcousticScores, needs_candidate: bool) -> tuple[Hypotheses, bool]:
        """The whole of ``scores`` as one recording, or else as a command that holds some.

        Also says whether it is rather the beginning of one. A hopeless match is verified only if
        there would else be no candidate to report.
        """
        phrases, is_incomplete = self._phrases(scores, always=needs_candidate)
        hypotheses = self._alone(phrases)
        if self._has_company and not any(hypothesis.log_odds > 0 for hypothesis in hypotheses):
            hypotheses += self._in_company(scores)
        return hypotheses, is_incomplete

    def whole(self, scores: AcousticScores) -> Hypotheses:
        """The whole of ``scores`` as one recording."""
        return self._alone(self._phrases(scores, always=False)[0])

    def others(self, scores: AcousticScores, recording: Recording) -> Hypotheses:
        """What the other recordings make of the whole of ``scores``."""
        rest = [at for at, other in enumerate(self._recordings) if other is not recording]
        matcher = Matcher(self._words, rest) if rest else None
        return self._alone(self._phrases(scores, matcher=matcher)[0]) if matcher else []

    def spot(self, scores: AcousticScores) -> Hypotheses:
        if not (scores.voice and any(self._is_keyword)):
            return []
        spots = [spot for spot in self._spots(scores) if self._is_keyword[spot[0].word]]
        hypotheses = self._alone(spots[0]) if spots else []
        return [hypothesis.shifted(-PHRASE_LOG_CHANCES) for hypothesis in hypotheses]

    def is_take_of_another(self, scores: AcousticScores, label: Label) -> bool:
        """Whether ``scores`` is a copy of an enrolled take that has some other meaning."""
        for word, _, _, said, _ in self._phrases(scores)[0][:1]:
            (own, weights, *_), command = self._scorers[word].reference, self.commands[word]
            if command and command.meaning not in self._meant(label):
                return nearest_distance(said, own.takes, weights) < COPY_DISTANCE
        return False

    def adapted(self, clips: Sequence[tuple[AcousticScores, Label]]) -> "EnrolledCommands":
        """A copy that has learned from clips, each with what it was."""
        right: list[list[Profile]] = [[] for _ in self._words]
        wrong: list[list[Profile]] = [[] for _ in self._words]
        meanings = [command and command.meaning for command in self.commands]
        for scores, label in clips:
            meant = self._meant(label)
            for word, log_odds, _, said, _ in self._phrases(scores)[0]:
                if meanings[word] not in (None, *meant) and log_odds > DOUBTFUL_LOG_ODDS:
                    wrong[word].append(said)
            if own := [at for at, one in enumerate(meanings) if one in meant]:
                for phrase in self._phrases(scores, matcher=Matcher(self._words, own))[0][:1]:
                    right[phrase.word].append(phrase.said)
        adapted = copy.copy(self)
        adapted._scorers = [
            scorer.adapted(yes, no) if yes or no else scorer
            for scorer, yes, no in zip(self._scorers, right, wrong, strict=True)
        ]
        return adapted

    def _meant(self, label: Label) -> set[str]:
        return label.meanings(filter(None, self.commands))

    def _phrases(
        self,
        scores: AcousticScores,
        inside: bool = False,
        matcher: Matcher | None = None,
        always: bool = True,
    ) -> tuple[list[PhraseHypothesis], bool]:
        """Best first, and whether the sound is rather the beginning of a word."""
        assert scores.voice is not None
        stray_nats = SPOT_STRAY_NATS if inside else STRAY_SOUND_NATS
        matches, is_incomplete = (matcher or self._matcher).ranked(scores.voice, stray_nats)
        scored = []
        for rank, match in enumerate(matches):
            start, end = match.span
            behind = np.array([matches[0].score, scores.voice.garbage_score]) - match.score
            allowed = RIVAL_NATS_A_STEP, GARBAGE_NATS_A_STEP
            if (behind / (end - start) <= allowed).all() or (always and not inside and not rank):
                heard = aligned_match(scores, self._words[match.word], matches, rank)
                if inside:  # what lies beside it is for the typed words to explain
                    heard = heard._replace(unexplained=0.0)
                is_lenient = inside and not self._is_phrase[match.word]
                likeness, log_odds, measures = self._scorers[match.word].score(heard, is_lenient)
                span = (scores.first_step + start, scores.first_step + end)
                phrase = PhraseHypothesis(match.word, log_odds, span, heard.said, measures)
                scored.append((likeness, phrase))
        if not scored:
            return [], is_incomplete
        most, best = max(scored, key=lambda pair: pair[0])
        phrases = [
            phrase._replace(log_odds=best.log_odds + CONTRAST * (likeness - most))
            for likeness, phrase in scored
        ]
        return sorted(phrases, key=lambda phrase: -phrase.log_odds), is_incomplete

    def _alone(self, phrases: Sequence[PhraseHypothesis]) -> Hypotheses:
        """A list value that is no command by itself counts against the others."""
        idle = [0.0, *(one.log_odds for one in phrases if self.commands[one.word] is None)]
        against = np.logaddexp.reduce(idle)
        return [
            ScoredHypothesis(command, one.log_odds - against, one.span, one.measures)
            for one in phrases
            if (command := self.commands[one.word])
        ]

    def _spots(self, scores: AcousticScores) -> list[list[PhraseHypothesis]]:
        """The hypotheses for each stretch that may be a recording, likeliest stretch first."""
        assert scores.voice is not None
        spots = [
            self._phrases(scores.between(max(start - MARGIN_STEPS, 0), end + MARGIN_STEPS), True)[0]
            for start, end in self._matcher.spans(scores.voice)
        ]
        likely = [spot for spot in spots if spot and spot[0].log_odds > SPOT_LOG_ODDS]
        return sorted(likely, key=lambda spot: -spot[0].log_odds)[:MAX_PHRASE_SPOTS]

    def _in_company(self, scores: AcousticScores) -> Hypotheses:
        """Among typed words, or repeated. Some stretches may be typed words after all."""
        spots = self._spots(scores)
        choices = [spots[:n] for n in range(2, len(spots) + 1)] + [[spot] for spot in spots[:3]]
        found = [hypotheses for chosen in choices if (hypotheses := self._readings(scores, chosen))]
        return max(found, key=lambda hypotheses: max(b.log_odds for b in hypotheses), default=[])

    def _readings(self, scores: AcousticScores, spots: list[list[PhraseHypothesis]]) -> Hypotheses:
        """With the best phrase in every stretch, and with each of its rivals in turn."""
        best = [spot[0] for spot in spots]
        hypotheses = self._around(scores, best)
        for at, spot in enumerate(spots):
            for rival in spot[1:]:
                behind = best[at].log_odds - rival.log_odds
                swapped = [*best[:at], rival._replace(log_odds=best[at].log_odds), *best[at + 1 :]]
                found = self._around(scores, swapped)
                hypotheses += [hypothesis.shifted(-behind) for hypothesis in found]
        return hypotheses

    def _around(self, scores: AcousticScores, phrases: Sequence[PhraseHypothesis]) -> Hypotheses:
        offset, recordings = scores.first_step, self._recordings
        spans = [
            EnrolledSpan(one.span[0] - offset, one.span[1] - offset, recordings[one.word])
            for one in phrases
        ]
        hypotheses = score_typed(self._decoder.around(scores, spans), self._typed_verifier)
        if not hypotheses or len((best := hypotheses[0]).command.words) == 1:
            return []  # alone, it has been judged more strictly already
        shift = joint_log_odds(best.log_odds, *(one.log_odds for one in phrases)) - best.log_odds
        starts, ends = zip(best.span, *(phrase.span for phrase in phrases), strict=True)
        hypotheses[0] = best._replace(measures=best.measures or phrases[0].measures)
        span = min(starts), max(ends)
        return [hypothesis.shifted(shift)._replace(span=span) for hypothesis in hypotheses]
