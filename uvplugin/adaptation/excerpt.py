"""Finds the stretch of a clip that a correction is about, so that no other talk is kept."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from uvplugin.acoustic.features import STEP_S, STRIDE, log_mel
from uvplugin.acoustic.scores import AcousticScores
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.decision.recognition import Recognition
from uvplugin.decision.selection import most_important
from uvplugin.decode.grammar import Limit
from uvplugin.decode.keywords import KeywordSpotter, SpotterConfig
from uvplugin.decode.nbest import BEAM_NATS, MAX_TOKENS
from uvplugin.decode.whole_words import Matcher
from uvplugin.engine import Engine
from uvplugin.enrolled.takes import MARGIN_S
from uvplugin.errors import InputError
from uvplugin.grammar.intents import Recording
from uvplugin.grammar.label import Label

MAX_SEARCHED_S = 300
ONE_PHRASE_S = 5  # speech that lasts longer may well hold other talk
SEARCH_WINDOW_STEPS, SEARCH_HOP_STEPS = 300, 75
MARGINS_S = (MARGIN_S, 0.1)  # the narrow one is for talk that comes close
FOUND_LOG_ODDS = -5.0  # other talk seldom comes nearer to a command
ANY_MATCH = SpotterConfig(Limit(np.inf, 0), BEAM_NATS, MAX_TOKENS)

Span = tuple[int, int]  # steps of the clip


class Excerpt(NamedTuple):
    samples: Samples
    recognition: Recognition


def between(blocks: Iterable[Samples], start_s: float, end_s: float | None, name: str) -> Samples:
    """Raises InputError if there is no such stretch, or it is too long to search."""
    if not 0 <= start_s < (np.inf if end_s is None else end_s):
        raise InputError(f"{name}: expected a start of 0 s or more, and an end after it")
    parts, n_read = [np.empty(0, np.float32)], 0
    for block in blocks:
        times_s = (n_read + np.arange(len(block))) / SAMPLE_RATE
        parts.append(block[(times_s >= start_s) & (times_s < (end_s or np.inf))])
        n_read += len(block)
        if sum(map(len, parts)) > MAX_SEARCHED_S * SAMPLE_RATE:
            raise InputError(f"{name}: over {MAX_SEARCHED_S} s; give the phrase's start and end")
        if end_s and n_read >= end_s * SAMPLE_RATE:
            break
    if start_s and n_read <= start_s * SAMPLE_RATE:
        raise InputError(f"{name}: it ends at {n_read / SAMPLE_RATE:.1f} s, before that start")
    return np.concatenate(parts)


def excerpt(
    engine: Engine, samples: Samples, recognitions: Sequence[Recognition], label: Label
) -> Excerpt:
    """From the recognitions of the clip. It is the whole clip if nothing stands out."""
    heard = [recognition for recognition in recognitions if not recognition.is_rejected]
    own = [one for one in heard if one.command.intent.name == label.intent]
    if label.intent and not own and _speech_s(recognitions) > ONE_PHRASE_S:
        if found := _missed(engine, samples, label):
            return found
        heard = [recognition for recognition in heard if _offers(recognition, label)]
    named = [recognition for recognition in own if label.meanings(recognition.commands[:1])]
    if chosen := named or own or heard:
        return Excerpt(_around(samples, (best := most_important(chosen)).span, MARGIN_S), best)
    return Excerpt(samples, most_important(recognitions))


def _speech_s(recognitions: Sequence[Recognition]) -> float:
    said = [one.evidence.segment for one in recognitions if one.is_speech]
    return (said[-1].speech_end - said[0].speech_start) * STEP_S if said else 0.0


def _offers(recognition: Recognition, label: Label) -> bool:
    return any(command.intent.name == label.intent for command in recognition.commands)


def _missed(engine: Engine, samples: Samples, label: Label) -> Excerpt | None:
    """Each stretch that may be the intent is heard again by itself, as it would be kept."""
    spans = dict.fromkeys(_spans(engine, samples, label))
    found = []
    for part in (samples, *(_around(samples, span, s) for span in spans for s in MARGINS_S)):
        with contextlib.suppress(InputError):  # it is silent, or too long
            heard = engine.recognize(engine.bundle.reader.analyse(part, "").scores)
            log_odds = heard.hypothesis.against_talk if heard.hypothesis else -np.inf
            if log_odds > FOUND_LOG_ODDS and _offers(heard, label):
                is_named = bool(label.meanings([heard.command]))
                found.append(((is_named, log_odds), Excerpt(part, heard)))
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _spans(engine: Engine, samples: Samples, label: Label) -> Iterator[Span]:
    """In each window, what is most like the intent's sentences, and like its recordings."""
    blocks = [block for block in engine.intent_set.blocks if block.intent.name == label.intent]
    spotter = KeywordSpotter(engine.intent_set, blocks, ANY_MATCH)
    sentences = (sentence for block in blocks for sentence in block.sentences)
    words = [engine.bundle.words.word(one) for one in sentences if isinstance(one, Recording)]
    matcher = Matcher(words, range(len(words))) if words else None
    for scores in _windows(engine, samples):
        spans = matcher.spans(scores.voice) if matcher and scores.voice else []
        spans += ((int(at[0, 0]), int(at[-1, 1])) for _, at in spotter.matches(scores.phones))
        yield from ((scores.first_step + start, scores.first_step + end) for start, end in spans)


def _windows(engine: Engine, samples: Samples) -> Iterator[AcousticScores]:
    frames = log_mel(samples)
    last = max(len(frames) // STRIDE - SEARCH_WINDOW_STEPS, 0)
    for start in range(0, last + SEARCH_HOP_STEPS, SEARCH_HOP_STEPS):
        yield engine.score(frames[STRIDE * start : STRIDE * (start + SEARCH_WINDOW_STEPS)], start)


def _around(samples: Samples, span: Span, margin_s: float) -> Samples:
    start_s, end_s = max(span[0] * STEP_S - margin_s, 0), span[1] * STEP_S + margin_s
    return samples[round(start_s * SAMPLE_RATE) : round(end_s * SAMPLE_RATE)]
