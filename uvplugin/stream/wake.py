"""Wake phrases, spotted in a window that slides over whatever talk there is."""

import logging
from collections.abc import Mapping
from typing import NamedTuple

from uvplugin.acoustic.endpointer import MEMORY_STEPS, Endpointer
from uvplugin.acoustic.network import STEP_S
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.convert import Audio, Converter
from uvplugin.bundle import Bundle
from uvplugin.engine import Engine
from uvplugin.errors import Mistakes
from uvplugin.grammar.faults import find_faults
from uvplugin.grammar.intents import Block, Intent, Recording, Scope, Template, Vocabulary
from uvplugin.grammar.recordings import read_recording
from uvplugin.grammar.shape import TAKES, TEMPLATE
from uvplugin.settings import Settings, WakePhrase
from uvplugin.shapes import TEXT, Fields, Shape, record, scalar_or
from uvplugin.stream.lull import Lull
from uvplugin.stream.patience import FIRST_LOOK_STEPS, OTHER_STEPS
from uvplugin.stream.skim import Skim
from uvplugin.verify.budget import QUESTIONS
from uvplugin.yamlnode import Node, data_node

HOP_STEPS = 12
WINDOW_STEPS = 100  # at least
CHARACTER_STEPS = 6
CLEAR_STEPS = 5  # heard after the phrase, so that it is not the first part of a longer word
N_CHANCES = 2  # windows overlap, so talk gets more than one chance to pass
# How much further from a phrase rough scores may lie, for their window to be heard whole.
SKIM_NATS = 16.0
RECORDED_NAME = "wake phrase"

log = logging.getLogger(__name__)


def _recorded(fields: Fields) -> Recording | None:
    mistakes, name = Mistakes(), fields.get("text", RECORDED_NAME)
    recording = read_recording(fields["recordings"] or [], name, (), mistakes)
    mistakes.stop()
    return recording


_RECORDED = record({"recordings": TAKES, "text": TEXT}, required=["recordings"])
_PHRASE = scalar_or(TEMPLATE, _RECORDED.then(_recorded))
# In config.yaml a phrase is checked, and kept as it was written.
WAKE_PHRASE = Shape(lambda node, mistakes: _PHRASE.read(node, mistakes) and node, _PHRASE.schema)


class Waking(NamedTuple):
    name: str
    start: int  # steps of the stream
    end: int


class WakePhrases:
    """They are spotted as calls for help are, within a budget of their own."""

    def __init__(
        self, settings: Settings, bundle: Bundle, pronunciations: Mapping[str, list[Node]]
    ) -> None:
        """Raises InputError for a phrase that cannot be used."""
        given = [settings.wake] if isinstance(settings.wake, str | Mapping) else settings.wake
        mistakes = Mistakes()
        blocks = [_block(phrase, bundle, mistakes) for phrase in given]
        vocabulary = Vocabulary(blocks=blocks, pronunciations=dict(pronunciations))
        find_faults(vocabulary, mistakes)
        mistakes.stop()
        per_hour = settings.false_accepts_per_hour / N_CHANCES / QUESTIONS["spotted"]
        self._engine = Engine(vocabulary, bundle, false_accepts_per_hour=per_hour)
        self.names = list(dict.fromkeys(block.intent.name for block in blocks))
        self.detector = bundle.detector
        recorded = self._engine.recorded
        longest = max(recorded.longest_steps if recorded else 0, *map(_typed_steps, blocks))
        self._window_steps = min(max(WINDOW_STEPS, longest + 3 * HOP_STEPS), MEMORY_STEPS)

    def spot(self, endpointer: Endpointer, skim: Skim, since: int, is_last: bool) -> Waking | None:
        """After each step of an utterance. A phrase must begin after the step ``since``."""
        utterance = endpointer.utterance
        assert utterance is not None
        pause, now = endpointer.pause_steps, endpointer.n_steps
        is_over = is_last or pause == FIRST_LOOK_STEPS
        is_due = pause < FIRST_LOOK_STEPS and (now - utterance.speech_start) % HOP_STEPS == 0
        if not (is_over or is_due) or now - since < 2 * HOP_STEPS:
            return None
        start = max(now - self._window_steps, utterance.origin, since)
        engine = self._engine
        rough = None if engine.recorded else skim.scores(engine, endpointer, start)
        if rough and engine.typed.closest_urgent(rough, SKIM_NATS) is None:
            return None
        skim.replace(sound := engine.hear(endpointer.between(start, now), start))
        if (verdict := engine.spot(sound)) is None:
            return None
        is_clear = is_over or verdict.span[1] + CLEAR_STEPS <= now
        return Waking(verdict.commands[0].intent.name, *verdict.span) if is_clear else None


class WakeStream:
    """For hosts that ask only when a wake phrase was said."""

    def __init__(self, phrases: WakePhrases, sample_rate: int = SAMPLE_RATE) -> None:
        self._phrases = phrases
        self._converter = Converter(sample_rate)
        self._endpointer = Endpointer(phrases.detector)
        self._lull, self._skim = Lull(), Skim()
        self._since = 0

    def accept(self, audio: Audio) -> list[tuple[str, float]]:
        """Each phrase's name, and when it ended, in seconds of the stream."""
        return self._hear(self._converter.accept(audio), self._endpointer.utterance is None)

    def finish(self) -> list[tuple[str, float]]:
        found = self._hear(self._converter.finish(), is_idle=False)
        return found + (self._spot(is_last=True) if self._endpointer.utterance else [])

    def _hear(self, samples: Samples, is_idle: bool) -> list[tuple[str, float]]:
        found, endpointer = [], self._endpointer
        for utterance in endpointer.steps(self._lull.due(samples, is_idle)):
            found += self._spot(is_last=False)
            if endpointer.pause_steps >= OTHER_STEPS:
                endpointer.close()
            elif endpointer.n_steps - utterance.first_step >= MEMORY_STEPS:
                endpointer.go_on()
        return found

    def _spot(self, is_last: bool) -> list[tuple[str, float]]:
        if (
            waking := self._phrases.spot(self._endpointer, self._skim, self._since, is_last)
        ) is None:
            return []
        self._since = waking.end
        return [(waking.name, waking.end * STEP_S)]


def _block(phrase: WakePhrase, bundle: Bundle, mistakes: Mistakes) -> Block:
    node = phrase if isinstance(phrase, Node) else data_node("wake", _plain(phrase))
    if isinstance(said := _PHRASE.read(node, mistakes), Recording):
        said, notes = bundle.words.usable(said)
        for note in notes:
            log.warning("%s", note)
    name = said.text if isinstance(said, Recording) else said.source.text() if said else ""
    return Block(Intent(name, urgent=True), [said] if said else [], {}, Scope())


def _plain(phrase: str | Mapping[str, object]) -> object:
    """Paths become text."""
    if isinstance(phrase, str):
        return phrase
    return {
        key: list(map(str, value)) if isinstance(value, list | tuple) else str(value)
        for key, value in phrase.items()
    }


def _typed_steps(block: Block) -> int:
    return CHARACTER_STEPS * len(block.intent.name) * isinstance(block.sentences[0], Template)
