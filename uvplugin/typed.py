"""What the phones of an utterance say about the typed commands."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.network import CLOSES, OPENS, UNBROKEN, PhoneScores
from uvplugin.acoustic.phones import NO_PHONE
from uvplugin.acoustic.sound import Sound
from uvplugin.grammar.command import Command
from uvplugin.grammar.compiler import compile_grammar, compile_spotter
from uvplugin.grammar.grammar import OTHER_SPEECH
from uvplugin.grammar.intents import Recording, Vocabulary
from uvplugin.ranking import BEAM_NATS, MAX_TOKENS, IsActive, Mark, Ranking, rank, with_marks
from uvplugin.search import viterbi
from uvplugin.verify.bayes import Verifier
from uvplugin.verify.beliefs import Belief, Grounds, of_all
from uvplugin.verify.budget import BRIEF_PHONES
from uvplugin.verify.measures import measure

# Speech is the beginning of a command if an unfinished path fits it this well.
UNFINISHED_NATS, UNFINISHED_NATS_A_PHONE = 2.0, 1.0
UNFINISHED_LEAD_NATS = 3.0
SPOT_MARGIN_STEPS = 10
SPOT_NATS, SPOT_NATS_A_PHONE = 3.0, 0.7  # in hours of talk, some stretch comes about this close
# The spotter picks the best stretch of all talk, and a brief phrase has more to pick from.
SPOT_LOG_CHANCES, BRIEF_LOG_CHANCES = 4.0, 2.0
SILENCE_LOG_ODDS = 8.0  # that nothing else was said, when no phone is heard beside the recordings


class Findings(NamedTuple):
    beliefs: list[Belief]
    is_incomplete: bool = False


class TypedCommands:
    def __init__(self, vocabulary: Vocabulary, verifier: Verifier, is_active: IsActive) -> None:
        self._is_active = is_active
        self.grammar = compile_grammar(vocabulary)
        self.spotter = compile_spotter(vocabulary)
        self._verifier = verifier
        self.recordings = self.grammar.recordings
        self.has_skip_words = bool(vocabulary.skip_words)

    def find(self, sound: Sound) -> Findings:
        """The whole of ``sound`` as one command."""
        if not (n_heard := len(sound.phones.spikes())):
            return Findings([])
        ranking = rank(self.grammar, sound.phones, (), self._is_active)
        shortfall = sound.phones.garbage_score - ranking.best_unfinished
        is_incomplete = (
            ranking.best_unfinished - ranking.best_finished > UNFINISHED_LEAD_NATS
            and shortfall < UNFINISHED_NATS + UNFINISHED_NATS_A_PHONE * n_heard
        )
        return Findings(self._weigh(sound, ranking), bool(is_incomplete))

    def around(self, sound: Sound, marks: Sequence[Mark]) -> list[Belief]:
        """Commands that hold a recording at each mark, judged by the sound outside the marks."""
        rest = sound._replace(phones=sound.phones.silenced([(m.start, m.end) for m in marks]))
        return self._weigh(rest, rank(self.grammar, rest.phones, marks, self._is_active))

    def alone(self, recording: Recording) -> Command | None:
        """What a recording means with nothing around it."""
        silence = PhoneScores.silence(1)
        ranked = rank(self.grammar, silence, [Mark(0, 1, recording)]).hypotheses
        return ranked[0].command if ranked else None

    def closest_urgent(self, scores: PhoneScores, slack: float = 0.0) -> NDArray[np.int32] | None:
        """Where its phones start and end, if a stretch comes close enough, give ``slack`` nats."""
        if self.spotter is None:
            return None
        graph, loglik = self.spotter.graph, with_marks(self.spotter, scores.ctc)
        if not (paths := viterbi.search(graph, loglik, 1, BEAM_NATS / 2, MAX_TOKENS).paths):
            return None
        columns = (segments := paths[0].segments)[:, 0]
        steps = segments[(columns != NO_PHONE) & (columns != OTHER_SPEECH), 1:]
        shortfall = scores.garbage_score - paths[0].score
        return steps if shortfall <= SPOT_NATS + SPOT_NATS_A_PHONE * len(steps) + slack else None

    def spot_urgent(self, sound: Sound) -> list[Belief]:
        """The stretch of other speech that is most like a call for help."""
        if (steps := self.closest_urgent(scores := sound.phones)) is None:
            return []
        start, end = int(steps[0, 0]), int(steps[-1, 1])
        # Widen the span half-way to the phones on each side.
        heard, reach = scores.spikes(), 2 * SPOT_MARGIN_STEPS
        start = max(0, (start + int(heard[heard < start].max(initial=start - reach)) + 1) // 2)
        end = (end + int(heard[heard >= end].min(initial=end + reach))) // 2
        spot = sound.between(start, end)
        granted = spot.phones.granting(OPENS, CLOSES, UNBROKEN)
        log_chances = SPOT_LOG_CHANCES
        if len(steps) <= BRIEF_PHONES:  # "help" is no call with talk running on at both ends
            log_chances += BRIEF_LOG_CHANCES
            either = spot.phones.edges[:, [OPENS, CLOSES]].max(axis=1, keepdims=True)
            granted.edges[:, [OPENS, CLOSES]] = either
        beliefs = self.find(spot._replace(phones=granted)).beliefs
        return [belief._replace(log_odds=belief.log_odds - log_chances) for belief in beliefs]

    def _weigh(self, sound: Sound, ranking: Ranking) -> list[Belief]:
        if not ranking.hypotheses:
            return []
        best, *rivals = ranking.hypotheses
        leads = np.array([rival.score - best.score for rival in rivals])
        rival_lead = np.logaddexp.reduce(leads)
        grounds = None
        if best.command.typed_words:
            measures = measure(sound.phones, ranking.hypotheses)
            evidence = measures.evidence(statistics := self._verifier.statistics)
            other_speech, no_command, other_command = self._verifier.log_odds(
                evidence, measures.word_evidence(statistics), (ranking.decoy_lead, rival_lead)
            )
            start, end = measures.span
            grounds = Grounds(measures, sound.first_step, ranking.decoy_lead)
            reported = {"ncm": evidence["ncm"], **measures.ranks._asdict()}
        else:
            shortfall = float(sound.phones.garbage_score) - best.path.score
            no_command = of_all(SILENCE_LOG_ODDS - shortfall, -ranking.decoy_lead)
            other_speech = no_command
            other_command, start, end, reported = -rival_lead, len(sound.phones.ctc), 0, {}
        beyond_talk = other_speech - no_command
        if not rivals:  # with no rival to name, doubt about which command is doubt about any
            no_command = of_all(no_command, other_command)
        span = (sound.first_step + start, sound.first_step + end)
        return [Belief(best.command, no_command, span, reported, beyond_talk, grounds)] + [
            Belief(rival.command, no_command - other_command + lead - rival_lead, span, None)
            for rival, lead in zip(rivals, leads, strict=True)
        ]
