"""Wake phrases, spotted in a window that slides over whatever talk there is."""

import logging
from collections.abc import Mapping
from typing import NamedTuple

from uvplugin.acoustic.features import STEP_S
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.batching import Lull
from uvplugin.audio.convert import Audio, Converter
from uvplugin.decision.thresholds import PROMPT_SHARES
from uvplugin.engine import Engine
from uvplugin.errors import ErrorCollector
from uvplugin.grammar.faults import find_faults
from uvplugin.grammar.intents import Block, Intent, IntentSet, Recording, Scope, Template
from uvplugin.grammar.recordings import read_recording
from uvplugin.grammar.schema import TAKES, TEMPLATE
from uvplugin.model_bundle import ModelBundle
from uvplugin.settings import Settings, WakePhrase
from uvplugin.streaming.endpoint import FIRST_LOOK_STEPS, OTHER_STEPS
from uvplugin.streaming.skim import Skim
from uvplugin.vad.segmenter import MEMORY_STEPS, Segmenter
from uvplugin.yaml_schema.node import Node, data_node
from uvplugin.yaml_schema.schema import TEXT, Fields, Schema, record, scalar_or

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
    errors, name = ErrorCollector(), fields.get("text", RECORDED_NAME)
    recording = read_recording(fields["recordings"] or [], name, (), errors)
    errors.stop()
    return recording


_RECORDED = record({"recordings": TAKES, "text": TEXT}, required=["recordings"])
_PHRASE = scalar_or(TEMPLATE, _RECORDED.then(_recorded))
# In config.yaml a phrase is checked, and kept as it was written.
WAKE_PHRASE = Schema(lambda node, errors: _PHRASE.read(node, errors) and node, _PHRASE.json_schema)


class Waking(NamedTuple):
    name: str
    start: int  # steps of the stream
    end: int


class WakePhrases:
    """They are spotted as calls for help are, within a budget of their own."""

    def __init__(
        self, settings: Settings, bundle: ModelBundle, pronunciations: Mapping[str, list[Node]]
    ) -> None:
        """Raises InputError for a phrase that cannot be used."""
        given = [settings.wake] if isinstance(settings.wake, str | Mapping) else settings.wake
        errors = ErrorCollector()
        blocks = [_block(phrase, bundle, errors) for phrase in given]
        intent_set = IntentSet(blocks=blocks, pronunciations=dict(pronunciations))
        find_faults(intent_set, errors)
        errors.stop()
        per_hour = settings.false_accepts_per_hour / N_CHANCES / PROMPT_SHARES["spotted"]
        self._engine = Engine(intent_set, bundle, false_accepts_per_hour=per_hour)
        self.names = list(dict.fromkeys(block.intent.name for block in blocks))
        self.detector = bundle.detector
        recorded = self._engine.recorded
        longest = max(recorded.longest_steps if recorded else 0, *map(_typed_steps, blocks))
        self._window_steps = min(max(WINDOW_STEPS, longest + 3 * HOP_STEPS), MEMORY_STEPS)

    def spot(self, segmenter: Segmenter, skim: Skim, since: int, is_last: bool) -> Waking | None:
        """After each step of an utterance. A phrase must begin after the step ``since``."""
        utterance = segmenter.utterance
        assert utterance is not None
        pause, now = segmenter.pause_steps, segmenter.n_steps
        is_over = is_last or pause == FIRST_LOOK_STEPS
        is_due = pause < FIRST_LOOK_STEPS and (now - utterance.speech_start) % HOP_STEPS == 0
        if not (is_over or is_due) or now - since < 2 * HOP_STEPS:
            return None
        start = max(now - self._window_steps, utterance.origin, since)
        engine = self._engine
        rough = None if engine.recorded else skim.scores(engine, segmenter, start)
        if rough and engine.typed.closest_urgent(rough, SKIM_NATS) is None:
            return None
        skim.replace(sound := engine.score(segmenter.between(start, now), start))
        if (recognition := engine.spot(sound)) is None:
            return None
        is_clear = is_over or recognition.span[1] + CLEAR_STEPS <= now
        return Waking(recognition.commands[0].intent.name, *recognition.span) if is_clear else None


class WakeStream:
    """For hosts that ask only when a wake phrase was said."""

    def __init__(self, phrases: WakePhrases, sample_rate: int = SAMPLE_RATE) -> None:
        self._phrases = phrases
        self._converter = Converter(sample_rate)
        self._segmenter = Segmenter(phrases.detector)
        self._lull, self._skim = Lull(), Skim()
        self._since = 0

    def accept(self, audio: Audio) -> list[tuple[str, float]]:
        """Each phrase's name, and when it ended, in seconds of the stream."""
        return self._hear(self._converter.accept(audio), self._segmenter.utterance is None)

    def finish(self) -> list[tuple[str, float]]:
        found = self._hear(self._converter.finish(), is_idle=False)
        return found + (self._spot(is_last=True) if self._segmenter.utterance else [])

    def _hear(self, samples: Samples, is_idle: bool) -> list[tuple[str, float]]:
        found, segmenter = [], self._segmenter
        for utterance in segmenter.steps(self._lull.due(samples, is_idle)):
            found += self._spot(is_last=False)
            if segmenter.pause_steps >= OTHER_STEPS:
                segmenter.close()
            elif segmenter.n_steps - utterance.first_step >= MEMORY_STEPS:
                segmenter.go_on()
        return found

    def _spot(self, is_last: bool) -> list[tuple[str, float]]:
        if (
            waking := self._phrases.spot(self._segmenter, self._skim, self._since, is_last)
        ) is None:
            return []
        self._since = waking.end
        return [(waking.name, waking.end * STEP_S)]


def _block(phrase: WakePhrase, bundle: ModelBundle, errors: ErrorCollector) -> Block:
    node = phrase if isinstance(phrase, Node) else data_node("wake", _plain(phrase))
    if isinstance(said := _PHRASE.read(node, errors), Recording):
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
