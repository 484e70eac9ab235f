"""Finds the faults in the takes of a phrase that has just been enrolled."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from uvplugin.acoustic.features import STEP_S
from uvplugin.acoustic.scores import AcousticScores
from uvplugin.audio import Samples
from uvplugin.confidence.typed import score_typed
from uvplugin.engine import Engine
from uvplugin.enrolled.takes import Take
from uvplugin.grammar.command import Command
from uvplugin.grammar.intents import Recording

ADVISED_TAKES = 3
CLIPPED_LEVEL, CLIPPED_SHARE = 0.98, 0.003  # of the highest sample; of all samples
LONG_PAUSE_S = 1.0
UNLIKE_LOG_ODDS = -2.0
ALIKE_LOG_ODDS = -1.0


def is_clipped(samples: Samples) -> bool:
    """By its flat tops, at whatever level it was later saved."""
    size = np.abs(samples)
    is_flat = (size > CLIPPED_LEVEL * size.max()) & (
        np.abs(np.gradient(samples)) < 0.01 * size.max()
    )
    return bool(is_flat.mean() > CLIPPED_SHARE or (size >= 0.999).mean() > CLIPPED_SHARE)


def about_take(take: Take) -> Iterator[str]:
    if is_clipped(take.samples):
        yield "is clipped; lower the microphone's gain, or move back"
    if (pause_s := take.longest_pause_steps * STEP_S) > LONG_PAUSE_S:
        yield f"has a pause of {pause_s:.1f} s; a take should hold the phrase once"


def unlike_takes(engine: Engine, recording: Recording) -> Iterator[tuple[Path, str]]:
    assert engine.enrolled is not None
    scorer = engine.enrolled.scorer_of(recording)
    log_odds = iter(scorer.left_out())
    for take, is_odd in zip(recording.takes, scorer.reference.word.odd_takes, strict=True):
        if is_odd:
            yield take, "is unlike the others, and is not used"
        elif next(log_odds, 0.0) < UNLIKE_LOG_ODDS:
            yield take, "is unlike the others"


def sounds_like(engine: Engine, recording: Recording, takes: Mapping[Path, Take]) -> list[Command]:
    """Other commands that at least half of these takes could pass for."""
    found: dict[str, list[Command]] = {}
    for take in takes.values():
        for command in _rivals(engine, take.scores, recording):
            found.setdefault(command.meaning, []).append(command)
    return [commands[0] for commands in found.values() if 2 * len(commands) >= len(takes)]


def _rivals(engine: Engine, scores: AcousticScores, recording: Recording) -> Iterator[Command]:
    """What a take of ``recording`` could pass for, if that were not there."""
    assert engine.enrolled is not None
    own, typed = engine.decoder.alone(recording), engine.decoder.decode(scores)
    for one in score_typed(typed, engine.bundle.verifier) + engine.enrolled.others(
        scores, recording
    ):
        if one.log_odds > ALIKE_LOG_ODDS and not (own and own.meaning == one.command.meaning):
            yield one.command
