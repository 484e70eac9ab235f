"""A vocabulary, tried on the bank of other people's talk."""

import json
from collections.abc import Callable, Iterator

import numpy as np

from uvplugin.acoustic.sound import Sound
from uvplugin.bundle import Bundle
from uvplugin.cache import Cache
from uvplugin.grammar.cache import description
from uvplugin.grammar.grammar import OTHER_SPEECH, Grammar
from uvplugin.grammar.intents import Vocabulary
from uvplugin.ranking import with_marks
from uvplugin.search.viterbi import best_scores
from uvplugin.typed import TypedCommands
from uvplugin.verify.bank import DEPTH_NATS, Bank
from uvplugin.verify.beliefs import Belief
from uvplugin.verify.budget import Hit, Kind

MAX_CACHED = 32
MAX_TOKENS = 60
# The bank holds few near sentences, and is clearer than talk at large, so each counts for more.
MARGIN = 8
MAX_VERIFIED = 300  # the closest clips; any further ones lie far below the bar that these set


def hits(vocabulary: Vocabulary, typed: TypedCommands, bundle: Bundle) -> list[Hit]:
    intents = [(i.name, i.risk, i.urgent, i.call, i.typed) for i in vocabulary.intents.values()]
    stakes = repr([intents, vocabulary.scope.risks, vocabulary.scope.home.entities])
    key = bundle.digest + (description(vocabulary, vocabulary.blocks, {}) + stakes).encode()
    cache = Cache("rehearsals", MAX_CACHED)
    if arrays := cache.read(key, ["text"]):
        return [Hit(Kind(*kind), *rest) for kind, *rest in json.loads(arrays[0].tobytes())]
    bank = Bank.load(bundle.folder)
    found = [*_typed(typed, bank), *_recorded(typed, bank)]
    cache.write(key, {"text": bytearray(json.dumps(found).encode())})
    return found


def _typed(typed: TypedCommands, bank: Bank) -> Iterator[Hit]:
    searches: list[tuple[Grammar | None, Callable[[Sound], list[Belief]], bool]] = [
        (typed.grammar, lambda sound: typed.find(sound).beliefs, False),
        (typed.spotter, typed.spot_urgent, True),
        (typed.call_spotter, typed.spot_call, True),
    ]
    for grammar, search, is_spotted in searches:
        n_clips = int(bank.n_sentences) if is_spotted else len(bank.per_hour)
        for index in _closest(grammar, bank, n_clips) if grammar else []:
            for best in search(Sound(bank.clip(index)))[:1]:
                kind = Kind.of(best.command, is_spotted)
                is_in_sentence = is_spotted or kind.form != "brief"
                per_hour = bank.per_hour[index] * (MARGIN if is_in_sentence else 1)
                yield Hit(kind, best.against_talk, per_hour, best.command.text)


def _closest(grammar: Grammar, bank: Bank, n_clips: int) -> list[int]:
    parts = []
    for sketches, ends in bank.sketched(n_clips):
        loglik = with_marks(grammar, sketches)
        best = best_scores(grammar.graph, loglik, ends, DEPTH_NATS, MAX_TOKENS)
        parts.append(best - np.add.reduceat(loglik[:, OTHER_SPEECH], [0, *ends[:-1]]))
    scores = np.concatenate(parts)
    order = np.argsort(-scores, kind="stable")[:MAX_VERIFIED]
    return order[np.isfinite(scores[order])].tolist()


def _recorded(typed: TypedCommands, bank: Bank) -> Iterator[Hit]:
    """The bank is too small to hold what recordings are compared on, so it has a typical one's."""
    commands = [command for command in map(typed.alone, typed.recordings) if command]
    kinds = [Kind.of(c) for c in commands] + [Kind.of(c, True) for c in commands if c.intent.urgent]
    if len(commands) < len(typed.recordings):  # names, which also need the words around them
        kinds += [Kind(risk, "ordinary", "recorded") for risk in ("normal", "high")]
    for kind in dict.fromkeys(kinds):
        rows = bank.recorded_spots if kind.doubt == "spotted" else bank.recorded
        yield from (Hit(kind, odds, rate * kinds.count(kind)) for odds, rate in rows.tolist())
