"""Spots wake phrases in a window that slides over whatever talk there is."""

import logging
from collections.abc import Mapping
from typing import NamedTuple

from uvplugin.acoustic.model import MIN_STEPS
from uvplugin.decode.nbest import always
from uvplugin.engine import Engine
from uvplugin.errors import ErrorCollector
from uvplugin.grammar.faults import find_faults
from uvplugin.grammar.intents import Block, Intent, IntentSet, Recording, Scope, Template
from uvplugin.grammar.wake import read_wake_phrase
from uvplugin.model_bundle import ModelBundle
from uvplugin.settings import Settings, WakePhrase
from uvplugin.streaming.endpoint import MIN_PAUSE_STEPS
from uvplugin.streaming.score_cache import ScoreCache
from uvplugin.vad.segmenter import MEMORY_STEPS, Segmenter
from uvplugin.yaml_schema.node import Node

HOP_STEPS = 12
CONTEXT_STEPS = (MIN_STEPS - HOP_STEPS) // 2  # so that each hop scores the least that it can
WINDOW_STEPS = 100  # at least
CHARACTER_STEPS = 6
AFTER_PHRASE_STEPS = 5  # heard after it, so that it is not the first part of a longer word
# How much further from a phrase rough scores may lie, for their window to be scored whole.
ROUGH_NATS = 16.0

log = logging.getLogger(__name__)


class Detection(NamedTuple):
    name: str
    start: int  # steps of the stream
    end: int


class WakeDetector:
    """The phrases are keywords of an engine of their own, with a budget of their own."""

    def __init__(
        self, settings: Settings, bundle: ModelBundle, pronunciations: Mapping[str, list[Node]]
    ) -> None:
        """Raises InputError for a phrase that cannot be used."""
        given = [settings.wake] if isinstance(settings.wake, str | Mapping) else settings.wake
        errors = ErrorCollector()
        blocks = [_block(phrase, bundle, errors) for phrase in given]
        intent_set = IntentSet(blocks=blocks, pronunciations=dict(pronunciations))
        find_faults(intent_set, errors)
        errors.raise_if_any()
        self.engine = engine = Engine(intent_set, bundle, always, settings.false_accepts_per_hour)
        self.names = list(dict.fromkeys(block.intent.name for block in blocks))
        typed = (len(b.intent.name) for b in blocks if isinstance(b.sentences[0], Template))
        recorded_steps = engine.enrolled.longest_steps if engine.enrolled else 0
        longest = max(recorded_steps, CHARACTER_STEPS * max(typed, default=0))
        self._window_steps = min(max(WINDOW_STEPS, longest + 3 * HOP_STEPS), MEMORY_STEPS)

    def detect(
        self, segmenter: Segmenter, cache: ScoreCache, since: int, is_last: bool
    ) -> Detection | None:
        """After each step of a segment. A phrase must begin after the step ``since``."""
        segment, now, engine = segmenter.segment, segmenter.n_steps, self.engine
        assert segment is not None and engine.keyword_spotter is not None
        pause = now - segment.speech_end
        is_over = is_last or pause == MIN_PAUSE_STEPS
        is_due = pause < MIN_PAUSE_STEPS and (now - segment.speech_start) % HOP_STEPS == 0
        if not (is_over or is_due) or now - since < 2 * HOP_STEPS:
            return None
        start = max(now - self._window_steps, segment.origin, since)
        log_mels = segmenter.between(start, now)
        if not engine.enrolled and (rough := cache.extended(engine, log_mels, start)):
            cache.keep(engine, rough)
            if not any(engine.keyword_spotter.matches(rough.phones, ROUGH_NATS)):
                return None
        cache.keep(engine, scores := engine.score(log_mels, start))
        if (found := engine.spot(scores)) and (
            is_over or found.span[1] + AFTER_PHRASE_STEPS <= now
        ):
            return Detection(found.command.intent.name, *found.span)
        return None


def _block(phrase: WakePhrase, bundle: ModelBundle, errors: ErrorCollector) -> Block:
    if isinstance(said := read_wake_phrase(phrase, errors), Recording):
        said, notes = bundle.words.usable(said)
        for note in notes:
            log.warning("%s", note)
    name = said.text if isinstance(said, Recording) else said.source.text() if said else ""
    return Block(Intent(name, is_wake=True), [said] if said else [], {}, Scope())
