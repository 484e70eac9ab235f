"""Tells someone who enrols a phrase what they should know, before and after speaking."""

import difflib
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from uvplugin.acoustic.features import STEP_S
from uvplugin.acoustic.scores import AcousticScores
from uvplugin.audio import Samples
from uvplugin.confidence.typed import score_typed
from uvplugin.engine import Engine
from uvplugin.enrolled.files import Phrase, take_number
from uvplugin.enrolled.takes import Take
from uvplugin.errors import InputError
from uvplugin.grammar.answers import answers
from uvplugin.grammar.command import Command, describe_command
from uvplugin.grammar.files import SUFFIXES
from uvplugin.grammar.intents import ANSWERS, NumberRange, Recording
from uvplugin.grammar.loader import Assist, load_intents
from uvplugin.grammar.recordings import without_unusable_takes
from uvplugin.model_bundle import ModelBundle

MISSPELT = 0.85
ADVISED_TAKES = 3
CLIPPED_LEVEL, CLIPPED_SHARE = 0.98, 0.003  # of the highest sample; of all samples
LONG_PAUSE_S = 1.0
UNLIKE_LOG_ODDS = -2.0
ALIKE_LOG_ODDS = -1.0


def before_takes(phrase: Phrase, intents: Sequence[Path], assist: Assist | None) -> Iterator[str]:
    """Find the mistakes in the intents before anyone has spoken in vain."""
    if not phrase.intents.exists() and phrase.intents.suffix.lower() not in SUFFIXES:
        try:
            phrase.intents.mkdir(parents=True)
        except OSError as error:
            raise InputError.from_os_error(phrase.intents, error) from error
    intent_set, _ = without_unusable_takes(
        lambda without: load_intents(intents, True, assist, without_takes=without)
    )
    if phrase.in_list:
        if isinstance(values := intent_set.scope.lists.get(phrase.in_list), NumberRange):
            raise values.source.error(f"{{{phrase.in_list}}} is a range; expected a list of values")
    elif phrase.name not in {*intent_set.intents, *ANSWERS}:
        for close in difflib.get_close_matches(phrase.name, intent_set.intents, 1, MISSPELT):
            yield f"{phrase.name} is a new intent; did you mean {close}?"


def about_take(path: Path, take: Take) -> Iterator[str]:
    name = f"take {take_number(path)}"
    if is_clipped(take.samples):
        yield f"{name} is clipped; lower the microphone's gain, or move back"
    if (pause_s := take.longest_pause_steps * STEP_S) > LONG_PAUSE_S:
        yield f"{name} has a pause of {pause_s:.1f} s; a take should hold the phrase once"


def after_takes(
    phrase: Phrase,
    added: dict[Path, Take],
    intents: Sequence[Path],
    assist: Assist | None,
    bundle: ModelBundle,
) -> Iterator[str]:
    """Trains the phrase, so that the next start finds it in the cache."""
    if len(phrase.takes) < ADVISED_TAKES:
        yield f"give at least {ADVISED_TAKES} takes, or the phrase will often be missed"

    def build(without: Collection[Path]) -> Engine:
        intent_set = load_intents(intents, True, assist, without_takes=without)
        return Engine(answers(intent_set) if phrase.name in ANSWERS else intent_set, bundle)

    engine, notes = without_unusable_takes(build)
    yield from notes
    new = next(iter(added))
    own = [one for one in engine.decoder.grammar.recordings if any(map(new.samefile, one.takes))]
    if not own:
        yield f"no sentence uses the phrase yet; see {phrase.yaml_file}"
        return
    for path, problem in unlike_takes(engine, own[0]):
        yield f"take {take_number(path)} {problem}; drop it with --remove {take_number(path)}"
    for command in sounds_like(engine, own[0], added):
        meaning = describe_command(command.intent.name, command.slots)
        yield f"the phrase sounds like {meaning} ({command.text!r})"


def is_clipped(samples: Samples) -> bool:
    """By its flat tops, at whatever level it was later saved."""
    size = np.abs(samples)
    is_flat = (size > CLIPPED_LEVEL * size.max()) & (
        np.abs(np.gradient(samples)) < 0.01 * size.max()
    )
    return bool(is_flat.mean() > CLIPPED_SHARE or (size >= 0.999).mean() > CLIPPED_SHARE)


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
