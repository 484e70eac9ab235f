"""A vocabulary, tried on the bank of other people's talk."""

import json
from collections.abc import Callable, Iterator

import numpy as np

from uvplugin.acoustic.scores import AcousticScores
from uvplugin.confidence.posterior import ScoredHypothesis
from uvplugin.decision.bank import DEPTH_NATS, Bank
from uvplugin.decision.thresholds import CommandClass, FalseAlarm
from uvplugin.decode.grammar import TypedCommands
from uvplugin.decode.nbest import graph_scores
from uvplugin.grammar.cache import description
from uvplugin.grammar.grammar import OTHER_SPEECH, Grammar
from uvplugin.grammar.intents import IntentSet
from uvplugin.model_bundle import ModelBundle
from uvplugin.search.viterbi import best_scores
from uvplugin.util.cache import Cache

MAX_CACHED = 32
MAX_TOKENS = 60
# The bank holds few near sentences, and is clearer than talk at large, so each counts for more.
MARGIN = 8
MAX_VERIFIED = 300  # the closest clips; any further ones lie far below the bar that these set


def hits(intent_set: IntentSet, typed: TypedCommands, bundle: ModelBundle) -> list[FalseAlarm]:
    intents = [(i.name, i.risk, i.urgent, i.call, i.typed) for i in intent_set.intents.values()]
    stakes = repr([intents, intent_set.scope.risks, intent_set.scope.home.entities])
    key = bundle.digest + (description(intent_set, intent_set.blocks, {}) + stakes).encode()
    cache = Cache("rehearsals", MAX_CACHED)
    if arrays := cache.read(key, ["text"]):
        return [
            FalseAlarm(CommandClass(*kind), *rest)
            for kind, *rest in json.loads(arrays[0].tobytes())
        ]
    bank = Bank.load(bundle.folder)
    found = [*_typed(typed, bank), *_recorded(typed, bank)]
    cache.write(key, {"text": bytearray(json.dumps(found).encode())})
    return found


def _typed(typed: TypedCommands, bank: Bank) -> Iterator[FalseAlarm]:
    searches: list[
        tuple[Grammar | None, Callable[[AcousticScores], list[ScoredHypothesis]], bool]
    ] = [
        (typed.grammar, lambda scores: typed.find(scores).hypotheses, False),
        (typed.spotter, typed.spot_urgent, True),
        (typed.call_spotter, typed.spot_call, True),
    ]
    for grammar, search, is_spotted in searches:
        n_clips = int(bank.n_sentences) if is_spotted else len(bank.per_hour)
        for index in _closest(grammar, bank, n_clips) if grammar else []:
            for best in search(AcousticScores(bank.clip(index)))[:1]:
                kind = CommandClass.of(best.command, is_spotted)
                is_in_sentence = is_spotted or kind.form != "brief"
                per_hour = bank.per_hour[index] * (MARGIN if is_in_sentence else 1)
                yield FalseAlarm(kind, best.against_talk, per_hour, best.command.text)


def _closest(grammar: Grammar, bank: Bank, n_clips: int) -> list[int]:
    parts = []
    for sketches, ends in bank.sketched(n_clips):
        loglik = graph_scores(grammar, sketches)
        best = best_scores(grammar.graph, loglik, ends, DEPTH_NATS, MAX_TOKENS)
        parts.append(best - np.add.reduceat(loglik[:, OTHER_SPEECH], [0, *ends[:-1]]))
    scores = np.concatenate(parts)
    order = np.argsort(-scores, kind="stable")[:MAX_VERIFIED]
    return order[np.isfinite(scores[order])].tolist()


def _recorded(typed: TypedCommands, bank: Bank) -> Iterator[FalseAlarm]:
    """The bank is too small to hold what recordings are compared on, so it has a typical one's."""
    commands = [command for command in map(typed.alone, typed.recordings) if command]
    kinds = [CommandClass.of(c) for c in commands] + [
        CommandClass.of(c, True) for c in commands if c.intent.urgent
    ]
    if len(commands) < len(typed.recordings):  # names, which also need the words around them
        kinds += [CommandClass(risk, "ordinary", "recorded") for risk in ("normal", "high")]
    for kind in dict.fromkeys(kinds):
        rows = bank.recorded_spots if kind.doubt == "spotted" else bank.recorded
        yield from (
            FalseAlarm(kind, odds, rate * kinds.count(kind)) for odds, rate in rows.tolist()
        )
