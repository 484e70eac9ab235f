"""Tells someone who enrols a phrase what they should know, before and after speaking."""

import difflib
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from uvplugin.diagnostics import advice
from uvplugin.engine import Engine
from uvplugin.enrolled.files import Phrase, take_number
from uvplugin.enrolled.takes import Take
from uvplugin.errors import InputError
from uvplugin.grammar.answers import answers
from uvplugin.grammar.command import describe_command
from uvplugin.grammar.files import SUFFIXES
from uvplugin.grammar.intents import ANSWERS, NumberRange
from uvplugin.grammar.loader import Assist, load_intents
from uvplugin.grammar.recordings import without_unusable_takes
from uvplugin.model_bundle import ModelBundle

MISSPELT = 0.85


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
    return (f"take {take_number(path)} {problem}" for problem in advice.about_take(take))


def after_takes(
    phrase: Phrase,
    added: dict[Path, Take],
    intents: Sequence[Path],
    assist: Assist | None,
    bundle: ModelBundle,
) -> Iterator[str]:
    """Trains the phrase, so that the next start finds it in the cache."""
    if len(phrase.takes) < advice.ADVISED_TAKES:
        yield f"give at least {advice.ADVISED_TAKES} takes, or the phrase will often be missed"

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
    for path, problem in advice.unlike_takes(engine, own[0]):
        yield f"take {take_number(path)} {problem}; drop it with --remove {take_number(path)}"
    for command in advice.sounds_like(engine, own[0], added):
        meaning = describe_command(command.intent.name, command.slots)
        yield f"the phrase sounds like {meaning} ({command.text!r})"
