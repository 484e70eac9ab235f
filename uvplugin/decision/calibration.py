"""Runs a set of intents on the bank of other people's talk, to find its false alarms."""

import collections
import functools
import json
import math
from collections.abc import Iterable, Iterator

import numpy as np

from uvplugin.acoustic.scores import AcousticScores
from uvplugin.confidence.posterior import Hypotheses
from uvplugin.confidence.scorer import HypothesisScorer
from uvplugin.decision.bank import DEPTH_NATS, Bank
from uvplugin.decision.risk import stakes
from uvplugin.decision.thresholds import CommandClass, FalseAlarm
from uvplugin.decode.grammar import GrammarDecoder
from uvplugin.decode.keywords import KeywordSpotter
from uvplugin.decode.nbest import graph_scores
from uvplugin.grammar.cache import description
from uvplugin.grammar.command import Command, written
from uvplugin.grammar.grammar import OTHER_SPEECH, Grammar
from uvplugin.grammar.intents import IntentSet
from uvplugin.model_bundle import ModelBundle
from uvplugin.search.viterbi import best_scores
from uvplugin.util.cache import Cache

MAX_CACHED = 32
SKETCH_TOKENS = 60
# The bank holds few near sentences, and is clearer than talk at large, so each counts for more.
SENTENCE_WEIGHT = 8
MAX_VERIFIED = 300  # the closest clips; any further ones lie far below the threshold that these set
FOREGROUND_SHARE = 0.023  # of the segments of other talk; docs/verification.md has the measurement


def background_trials(
    intent_set: IntentSet,
    decoder: GrammarDecoder,
    spotters: Iterable[KeywordSpotter],
    scorer: HypothesisScorer,
    bundle: ModelBundle,
) -> list[FalseAlarm]:
    """With the odds from the sound alone, which no correction changes, so that they are cached."""
    intents = [(i.name, i.risk, i.urgent, i.call, i.typed) for i in intent_set.intents.values()]
    risks = repr([intents, intent_set.scope.risks, intent_set.scope.home.entities])
    key = bundle.digest + (description(intent_set, intent_set.blocks, {}) + risks).encode()
    cache = Cache("calibrations", MAX_CACHED)
    if arrays := cache.read(key, ["text"]):
        return [FalseAlarm(CommandClass(*c), *rest) for c, *rest in json.loads(arrays[0].tobytes())]
    bank = Bank.load(bundle.folder)
    found = list(_recorded(scorer, bank))
    if not all(block.intent.is_wake for block in intent_set.blocks):  # those are only spotted
        for index, clip in _closest(decoder.grammar, bank, len(bank.per_hour)):
            found += _alarm(scorer.verified(decoder.decode(clip))[0], bank.per_hour[index], False)
    for spotter in spotters:
        for index, clip in _closest(spotter.grammar, bank, int(bank.n_sentences)):
            found += _alarm(scorer.spotted(spotter.spot(clip, decoder)), bank.per_hour[index], True)
    cache.write(key, {"text": bytearray(json.dumps(found).encode())})
    return found


def with_priors(alarms: Iterable[FalseAlarm], scorer: HypothesisScorer) -> list[FalseAlarm]:
    """As the scorer will rate them, given the corrections and some talk in the foreground.

    A correction against a command is left out, or a lower threshold would undo it.
    """
    scorer = scorer._replace(biases={key: max(bias, 0) for key, bias in scorer.biases.items()})
    recorded = collections.defaultdict(list)
    for command in filter(None, scorer.enrolled.commands if scorer.enrolled else []):
        recorded[_class_of(command, False)].append(command.key)

    @functools.cache
    def shift(command_class: CommandClass, key: str) -> float:
        """The rate of false alarms grows as the odds do, so it is the odds that are averaged."""
        keys, is_urgent = recorded[command_class] or [key], command_class.prompt != "ordinary"
        odds = (
            share * math.exp(scorer.log_prior(one, is_urgent, is_foreground)) / len(keys)
            for is_foreground, share in ((True, FOREGROUND_SHARE), (False, 1 - FOREGROUND_SHARE))
            for one in keys
        )
        return 0.0 if command_class.is_spotted else math.log(sum(odds))

    return [a._replace(log_odds=a.log_odds + shift(a.command_class, a.key)) for a in alarms]


def _class_of(command: Command, is_spotted: bool) -> CommandClass:
    return CommandClass.of(command, stakes(command).risk, is_spotted)


def _alarm(scored: Hypotheses, per_hour: float, is_spotted: bool) -> list[FalseAlarm]:
    if not scored:
        return []
    command_class = _class_of(command := scored[0].command, is_spotted)
    per_hour *= SENTENCE_WEIGHT if is_spotted or command_class.form != "brief" else 1
    text = written([word for word in command.words if not word.filler_nats])
    return [FalseAlarm(command_class, scored[0].against_talk, per_hour, text, command.key)]


def _closest(grammar: Grammar, bank: Bank, n_clips: int) -> Iterator[tuple[int, AcousticScores]]:
    parts = []
    for sketches, ends in bank.sketched(n_clips):
        loglik = graph_scores(grammar, sketches)
        best = best_scores(grammar.graph, loglik, ends, DEPTH_NATS, SKETCH_TOKENS)
        parts.append(best - np.add.reduceat(loglik[:, OTHER_SPEECH], [0, *ends[:-1]]))
    scores = np.concatenate(parts)
    order = np.argsort(-scores, kind="stable")[:MAX_VERIFIED]
    return (
        (at, AcousticScores(bank.clip(at))) for at in order[np.isfinite(scores[order])].tolist()
    )


def _recorded(scorer: HypothesisScorer, bank: Bank) -> Iterator[FalseAlarm]:
    """The bank is too small to hold what recordings are compared on, so it has a typical one's."""
    meanings = scorer.enrolled.commands if scorer.enrolled else []
    classes = [_class_of(c, False) for c in meanings if c and not c.intent.is_wake]
    classes += [_class_of(c, True) for c in meanings if c and c.intent.is_keyword]
    if not all(meanings):  # names, which also need the words around them
        classes += [CommandClass(risk, "ordinary", "recorded") for risk in ("normal", "high")]
    for one, count in collections.Counter(classes).items():
        rows = bank.recorded_spots if one.is_spotted else bank.recorded
        yield from (FalseAlarm(one, log_odds, rate * count) for log_odds, rate in rows.tolist())
