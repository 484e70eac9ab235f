"""Finds what will go wrong aloud with intents that are free of mistakes."""

import collections
import math
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from uvplugin.acoustic.confusions import Confusions
from uvplugin.acoustic.phones import PHONES
from uvplugin.acoustic.synthetic import ideal_phone_scores
from uvplugin.decision.costs import ASK_FROM, ASK_KEYWORD_FROM, FALSE_ACCEPT_COSTS, PROMPT_SHARES
from uvplugin.decision.thresholds import NEAR_LOG_ODDS, tails
from uvplugin.decode.nbest import decode_nbest
from uvplugin.diagnostics import asking
from uvplugin.diagnostics.alike import alike
from uvplugin.diagnostics.collisions import Reading, TooManyWaysError, collisions
from uvplugin.engine import Engine
from uvplugin.grammar.command import describe_command, joined
from uvplugin.grammar.form import TERSE_PHONES
from uvplugin.grammar.intents import Block, Template
from uvplugin.grammar.loader import ONLY_ENGLISH
from uvplugin.grammar.references import written_tokens
from uvplugin.grammar.wordings import Wordings
from uvplugin.lexicon.lexicon import Lexicon
from uvplugin.lexicon.normalize import Wording, unsaid

Level = Literal["problem", "warning", "note"]

ASKS = "asks_first"
MAX_COLLISIONS = 200
WARN_NATS = 4.0
FORM_NAMES = {"terse": "very short", "brief": "short", "long": "long", "recorded": "recorded"}
FOREIGN_SHARE = 0.3  # of the words in a file's sentences that the dictionary lacks
# From which the decision, without any threshold, acts at each risk and asks each kind of question.
LEAST_LOG_ODDS: dict[str, float] = {
    **dict.fromkeys(PROMPT_SHARES, math.log(ASK_KEYWORD_FROM)),
    "ordinary": math.log(ASK_FROM),
    **{risk: math.log(cost) for risk, cost in FALSE_ACCEPT_COSTS.items()},
}


class Finding(NamedTuple):
    kind: str
    level: Level
    text: str
    data: dict[str, Any]


class Review:
    """Of the user's own sentences. The stock ones yield to them, and count only as rivals."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._intent_set = engine, engine.intent_set
        self._blocks = [block for block in engine.intent_set.blocks if not block.is_stock]
        self._lexicon = Lexicon(engine.intent_set.pronunciations)
        self._wordings = Wordings(self._blocks, self._lexicon)
        self._sentences = list(dict.fromkeys(self._wordings.covering()))

    def findings(self) -> Iterator[Finding]:
        yield from self._two_meanings()
        yield from (Finding("left_out", "warning", note, {}) for note in self._intent_set.notes)
        yield from self._foreign()
        yield from self._alike()
        yield from self._hard_to_trigger()
        yield from self._guesses()
        yield from self._asking()
        yield self._false_accepts()

    def samples(self, n_each: int) -> Iterator[tuple[str, str]]:
        """Each an intent and one of its sentences."""
        rng = random.Random(0)
        for name in dict.fromkeys(block.intent.name for block in self._blocks):
            drawn = (self._wordings.sample(rng, name) for _ in range(3 * n_each))
            for words in list(dict.fromkeys(filter(None, drawn)))[:n_each]:
                yield name, joined(words)

    def _two_meanings(self) -> Iterator[Finding]:
        try:
            for count, (words, *readings) in enumerate(collisions(self._wordings)):
                if count == MAX_COLLISIONS:
                    raise TooManyWaysError
                yield self._collision(words, readings)
        except TooManyWaysError:
            text = "the sentences overlap in too many ways to list them all"
            yield Finding("two_meanings", "warning", text, {})

    def _collision(self, words: Wording, readings: list[Reading]) -> Finding:
        scores = ideal_phone_scores(self._lexicon.phones(words))
        ranked = decode_nbest(self._engine.decoder.grammar, scores).hypotheses
        left = [one.command for one in ranked if one.score > ranked[0].score - 1]
        level: Level = "problem"
        outcome = "so it will always ask which"
        if len(left) == 1:
            level = "warning"
            outcome = f"and {describe_command(left[0].intent.name, left[0].slots)} wins"
        elif len({reading.block.intent.group for reading in readings}) > 1:
            level, outcome = "warning", "so it will ask which while both groups are on"
        meanings = [describe_command(r.block.intent.name, r.slots) for r in readings]
        first, second = (
            f"{meaning} ({_place(r.block)})" for meaning, r in zip(meanings, readings, strict=True)
        )
        text = f'"{joined(words)}" means both {first} and {second}, {outcome}'
        data = {"sentence": joined(words), "meanings": meanings}
        return Finding("two_meanings", level, text, data)

    def _alike(self) -> Iterator[Finding]:
        engine = self._engine
        confusions = Confusions(engine.bundle.folder)
        for pair in alike(self._sentences, engine.decoder.grammar, self._lexicon, confusions):
            phones = " against ".join(filter(None, pair.phones))
            how = f"differ only in {phones}" if phones else "sound the same"
            text = f'"{pair.said.text}" and "{pair.heard.text}" {how}'
            data = {
                "sentences": [pair.said.text, pair.heard.text],
                "phones": pair.phones,
                "nats": round(pair.nats, 2),
            }
            yield Finding("sound_alike", "warning" if pair.nats < WARN_NATS else "note", text, data)

    def _hard_to_trigger(self) -> Iterator[Finding]:
        thresholds, common = self._engine.thresholds.needed, set()
        for alarm in sorted(self._engine.false_alarms, key=lambda alarm: -alarm.log_odds):
            if not alarm.text or alarm.command_class.is_spotted:
                continue
            risk, _, form = alarm.command_class
            threshold = thresholds.get((risk, form), -math.inf)
            is_near = alarm.log_odds > max(NEAR_LOG_ODDS, threshold - 5)
            if threshold > LEAST_LOG_ODDS[risk] and is_near and alarm.text not in common:
                common.add(alarm.text)
                text = (
                    f'other talk comes near "{alarm.text}", so the budget makes it, and other '
                    f"{FORM_NAMES[form]} commands, harder to trigger; add a word"
                )
                data = {"sentence": alarm.text, "log_odds_needed": round(threshold, 1)}
                yield Finding("hard_to_trigger", "warning", text, data)
        for words in self._sentences:
            n_phones = len(self._lexicon.phones(words))
            if n_phones <= TERSE_PHONES and (said := joined(words)) not in common:
                text = f'"{said}" has only {n_phones} sounds, so noise easily hides or fakes it'
                yield Finding("hard_to_trigger", "note", text, {"sentence": said})

    def _guesses(self) -> Iterator[Finding]:
        heard = {label for label in self._engine.decoder.grammar.labels if isinstance(label, str)}
        for token, source in written_tokens(self._intent_set).items():
            forms = self._lexicon.spoken_forms(token, source)
            if (signs := unsaid(token)) and not any(signs in "".join(form) for form in forms):
                text = f"{source.place}: {signs} in {source.text()!r} is not said"
                yield Finding("unsaid", "note", text, {"signs": signs})
            for word in dict.fromkeys(word for form in forms for word in form):
                if word in heard and self._lexicon.is_guessed(word):
                    heard.remove(word)
                    yield self._guess(word, f"{source.place}: ")
        for word in sorted(filter(self._lexicon.is_guessed, heard)):
            yield self._guess(word, "")

    def _guess(self, word: str, place: str) -> Finding:
        readings = [
            f"/{' '.join(PHONES[phone] for phone in phones)}/"
            for phones in self._lexicon.pronunciations(word)
        ]
        text = f"{place}{word!r} is guessed to be {' or '.join(readings)}; 'pronunciations' sets it"
        return Finding("guessed", "note", text, {"word": word, "readings": readings})

    def _foreign(self) -> Iterator[Finding]:
        by_file: dict[Path, set[str]] = collections.defaultdict(set)
        sentences = [s for b in self._blocks for s in b.sentences if isinstance(s, Template)]
        for token, source in written_tokens(self._intent_set, sentences).items():
            by_file[source.path].update(self._lexicon.spoken_forms(token, source)[0])
        for path, words in by_file.items():
            if sum(map(self._lexicon.is_guessed, words)) >= max(2, FOREIGN_SHARE * len(words)):
                text = f"{path}: many words are unknown; {ONLY_ENGLISH}"
                yield Finding("language", "warning", text, {})

    def _asking(self) -> Iterator[Finding]:
        intent_set = self._intent_set
        for name, intent in intent_set.intents.items():
            if asking.always_asks(intent):
                own = [block for block in self._blocks if block.intent is intent]
                words = self._wordings.sample(random.Random(0), name) if own else None
                such_as = f', as for "{joined(words)}"' if words else ""
                yield Finding(ASKS, "note", f"{name} always asks first{such_as}", {"intent": name})
        for name, entity in asking.stock_commands(intent_set):
            text = f"{name} asks first for {' or '.join(entity.names)} ({entity.id})"
            yield Finding(ASKS, "note", text, {"intent": name, "entity": entity.id})
        try:
            for command in asking.own_commands(intent_set):
                name, slots = command.intent.name, command.slots
                text = f'"{command.text}" asks first ({describe_command(name, slots)})'
                data = {"intent": name, "slots": slots, "sentence": command.text}
                yield Finding(ASKS, "note", text, data)
        except TooManyWaysError:
            text = "the sentences are too many to try them all, so more of them may ask first"
            yield Finding(ASKS, "warning", text, {})

    def _false_accepts(self) -> Finding:
        """By the odds against other speech alone, so the verifier's other doubts lower them."""
        rates = {"false_accepts_per_hour": 0.0, "questions_per_hour": 0.0}
        for key, tail in tails(self._engine.false_alarms).items():
            name = "questions_per_hour" if key[0] in PROMPT_SHARES else "false_accepts_per_hour"
            threshold = max(LEAST_LOG_ODDS[key[0]], self._engine.thresholds.needed[key])
            rates[name] += tail.per_hour(threshold)
        accepts, questions = (
            f"{rate:.2g}" if rate >= 0.01 else "under 0.01" for rate in rates.values()
        )
        text = f"an hour of other talk will bring {accepts} false accepts and {questions} questions"
        return Finding("false_accepts", "note", text, {k: round(v, 4) for k, v in rates.items()})


def _place(block: Block) -> str:
    return block.sentences[0].source.place
