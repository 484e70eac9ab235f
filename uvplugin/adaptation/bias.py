"""How far corrected clips move a command's log odds."""

from collections import defaultdict
from collections.abc import Iterable

from uvplugin.confidence.posterior import ScoredHypothesis
from uvplugin.decision.risk import stakes
from uvplugin.grammar.command import Command
from uvplugin.grammar.label import Label

WANTED_LOG_ODDS = 1.5  # for a clip that was the command; as far below 0 for one that was not
MOST_UP, MOST_DOWN, MOST_DOWN_URGENT = 2.0, 3.0, 1.0

Key = tuple[str, bool]


def key(command: Command) -> Key:
    return command.meaning, command.is_recorded


def shifts(clips: Iterable[tuple[list[ScoredHypothesis], Label]]) -> dict[Key, float]:
    """From what was believed of each clip, and what it was. Confirmed clips prevail."""
    at_least: dict[Key, list[float]] = defaultdict(list)
    at_most: dict[Key, list[float]] = defaultdict(list)
    commands = {}
    for hypotheses, label in clips:
        meant = label.meanings(hypothesis.command for hypothesis in hypotheses)
        for command, log_odds, _, measures, *_ in hypotheses:
            if measures is None:
                continue
            commands[key(command)] = command
            if command.meaning in meant:
                at_least[key(command)].append(WANTED_LOG_ODDS - log_odds)
            elif not command.is_recorded:  # a recording has counter-examples instead
                at_most[key(command)].append(-WANTED_LOG_ODDS - log_odds)
    moved = {}
    for name, command in commands.items():
        lowest = -(MOST_DOWN_URGENT if command.intent.urgent else MOST_DOWN)
        highest = 0.0 if stakes(command).risk == "high" else MOST_UP
        moved[name] = min(max([min([0.0, *at_most[name]]), *at_least[name], lowest]), highest)
    return moved
