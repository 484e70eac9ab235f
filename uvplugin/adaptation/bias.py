"""Adapts an engine to the clips that the user has corrected."""

import collections
from collections.abc import Iterable, Sequence

from uvplugin.acoustic.scores import AcousticScores
from uvplugin.confidence.posterior import Hypotheses
from uvplugin.decision.risk import stakes
from uvplugin.engine import Engine
from uvplugin.grammar.label import Label

WANTED_LOG_ODDS = 1.5  # for a clip that was the command; as far below 0 for one that was not
MOST_UP, MOST_DOWN, MOST_DOWN_URGENT = 2.0, 3.0, 1.0


def adapted(engine: Engine, clips: Sequence[tuple[AcousticScores, Label]]) -> Engine:
    """A copy that has learned from these clips alone, each with what it was."""
    if enrolled := engine.enrolled:  # the takes outrank a label that contradicts them
        clips = [clip for clip in clips if not enrolled.is_take_of_another(*clip)]
    scorer = engine.scorer._replace(enrolled=enrolled and enrolled.adapted(clips))
    scored = ((scorer.verified(engine.decoder.decode(clip))[0], label) for clip, label in clips)
    return engine.with_scorer(scorer._replace(biases=biases(scored)))


def biases(clips: Iterable[tuple[Hypotheses, Label]]) -> dict[str, float]:
    """How far each command's log odds move, by its key. Confirmed clips prevail."""
    at_least: dict[str, list[float]] = collections.defaultdict(list)
    at_most: dict[str, list[float]] = collections.defaultdict(list)
    commands = {}
    for hypotheses, label in clips:
        meant = label.meanings(hypothesis.command for hypothesis in hypotheses)
        for command, log_odds, _, measures, *_ in hypotheses:
            if measures is None:
                continue
            commands[command.key] = command
            if command.meaning in meant:
                at_least[command.key].append(WANTED_LOG_ODDS - log_odds)
            elif not command.is_recorded:  # a recording has counter-examples instead
                at_most[command.key].append(-WANTED_LOG_ODDS - log_odds)
    moved = {}
    for key, command in commands.items():
        lowest = -(MOST_DOWN_URGENT if command.intent.urgent else MOST_DOWN)
        highest = 0.0 if stakes(command).risk == "high" else MOST_UP
        moved[key] = min(max([min([0.0, *at_most[key]]), *at_least[key], lowest]), highest)
    return moved
