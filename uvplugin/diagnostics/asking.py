"""Finds the commands that ask before they act, without listing every sentence."""

import collections
import dataclasses
import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, NamedTuple

from uvplugin.decision import hazards
from uvplugin.decision.risk import stakes
from uvplugin.diagnostics.collisions import TooManyWaysError
from uvplugin.grammar import templates
from uvplugin.grammar.automaton import minimised
from uvplugin.grammar.command import Command, SpokenWord
from uvplugin.grammar.home import Entity, name_key
from uvplugin.grammar.intents import Block, Intent, IntentSet, NumberRange, Recording
from uvplugin.grammar.references import references
from uvplugin.grammar.templates import Slot, Value, Words
from uvplugin.lexicon.lexicon import Lexicon

MAX_WAYS = 100_000
MAX_ALIKE = 50  # more commands that differ only in values of no account are given as one


class _Filling(NamedTuple):
    """A slot's value, as it is said."""

    words: tuple[SpokenWord, ...]
    value: Value


_Alike = tuple[_Filling, ...]  # values that make no difference to the risk
_Part = SpokenWord | _Alike


def always_asks(intent: Intent) -> bool:
    return intent.risk == "high" if intent.confirm is None else intent.confirm


def own_commands(intent_set: IntentSet) -> Iterator[Command]:
    """Yields each meaning that asks, once. Raises TooManyWaysError if there are too many."""
    seen = set()
    blocks = [b for b in intent_set.blocks if not b.is_stock and _depends_on_words(b.intent)]
    for block, parts in _Sentences(intent_set).of(blocks):
        first = _command(block, [p if isinstance(p, SpokenWord) else p[0] for p in parts])
        for command in _spelt_out(block, parts) if _asks(first) else []:
            if command.meaning not in seen:
                seen.add(command.meaning)
                yield command


def stock_commands(intent_set: IntentSet) -> Iterator[tuple[str, Entity]]:
    """Yields each intent of the stock sentences with each entity for which it asks."""
    blocks = [
        block
        for block in intent_set.blocks
        if block.is_stock
        and _depends_on_words(block.intent)
        and "name" in references(block.sentences, block.scope)[1]
    ]
    for entity in intent_set.scope.home.entities:
        name = entity.names[0] if entity.names else entity.id
        words = tuple(SpokenWord(word, (), slot="name") for word in name_key(name).split())
        filling = _Filling(words, Value("name", entity.id, context=entity.context))
        allowed = {b.intent.name: b for b in blocks if _allows(b, entity.context)}
        for intent, block in allowed.items():
            if _asks(_command(block, [filling])):
                yield intent, entity


def _depends_on_words(intent: Intent) -> bool:
    return intent.confirm is None and not always_asks(intent)


def _allows(block: Block, context: dict[str, Any]) -> bool:
    conditions = block.conditions
    return conditions.allow(context) and not conditions.required.keys() - {"area", *context}


def _asks(command: Command) -> bool:
    return _allows(command.block, command.context) and stakes(command).confirm


def _command(block: Block, parts: Iterable[SpokenWord | _Filling]) -> Command:
    words: list[SpokenWord] = []
    values = []
    for part in parts:
        if isinstance(part, SpokenWord):
            words.append(part)
        else:
            words += part.words
            values.append(part.value)
    slots = block.slots | {value.slot: value.out for value in values if value.slot}
    context = {key: item for value in values for key, item in value.context.items()}
    risks = [(value.slot, value.risk) for value in values if value.risk]
    return Command(block, slots, context, risks, words, False, False)


def _spelt_out(block: Block, parts: tuple[_Part, ...]) -> Iterator[Command]:
    """Expands the slots, but shows a number, or too many values, as the name of the slot."""
    choices: list[Any] = [[p] if isinstance(p, SpokenWord) else p for p in parts]
    are_many = math.prod(map(len, choices)) > MAX_ALIKE
    for at, alike in enumerate(choices):
        if len(alike) > 1 and (are_many or isinstance(alike[0].value.out, int | float)):
            choices[at] = [_any_of(alike)]
    return (_command(block, chosen) for chosen in itertools.product(*choices))


def _any_of(alike: _Alike) -> _Filling:
    name = f"{{{(value := alike[0].value).slot}}}"
    return _Filling((SpokenWord(name, (), slot=value.slot),), dataclasses.replace(value, out=name))


class _Sentences:
    """Lists one sentence for each way in which words and values can bear on the risk."""

    def __init__(self, intent_set: IntentSet) -> None:
        self._lexicon, self._scope = Lexicon(intent_set.pronunciations), intent_set.scope
        self._given = {word for name in self._scope.risks for word in name.split()}
        self._groups: dict[Hashable, list[_Alike]] = {}
        self._n_ways = 0

    def of(self, blocks: list[Block]) -> Iterator[tuple[Block, tuple[_Part, ...]]]:
        for block in blocks:
            for _, parts in self._ways(templates.sentences([block], self._lexicon), self._parts):
                yield block, parts

    def _ways(
        self, words: Words, parts_of: Callable[[Any], Iterable[_Part]]
    ) -> Iterator[tuple[Any, tuple[Any, ...]]]:
        """Yields each outcome with the parts that lead to it, shortest first, taking no loop."""
        states = minimised(words.determinised())
        todo: collections.deque[Any] = collections.deque([((0,), (), ())])
        seen = set()
        while todo:
            path, parts, telling = todo.popleft()
            yield from ((outcome, parts) for outcome in states[path[-1]].outcomes)
            for symbol, to in states[path[-1]].arcs.items():
                for part in parts_of(symbol) if to not in path else []:
                    if (key := (to, told := telling + self._told(part))) not in seen:
                        seen.add(key)
                        todo.append(((*path, to), (*parts, part), told))
                        self._n_ways += 1
            if self._n_ways > MAX_WAYS:
                raise TooManyWaysError

    def _told(self, part: _Part) -> tuple[Hashable, ...]:
        if not isinstance(part, SpokenWord):
            return (id(part),)
        return (part,) if part.recording or self._is_telling(part.text) else ()

    def _is_telling(self, text: object) -> bool:
        return hazards.is_telling(text) or not self._given.isdisjoint(name_key(text).split())

    def _parts(self, symbol: str | Slot | Recording) -> Iterable[_Part]:
        if isinstance(symbol, Slot):
            values = symbol.values  # blocks share their lists, but not their slots
            key = symbol.name, tuple(map(id, values)) if isinstance(values, list) else values
            if key not in self._groups:
                self._groups[key] = self._group(symbol)
            return self._groups[key]
        if isinstance(symbol, Recording):
            return [SpokenWord(symbol.text, (), symbol)]
        return [SpokenWord(symbol, ())]

    def _group(self, slot: Slot) -> list[_Alike]:
        if isinstance(slot.values, NumberRange):
            ends = dict.fromkeys([slot.values.numbers[0], slot.values.numbers[-1]])
            word = SpokenWord("some", (), slot=slot.name)
            return [tuple(_Filling((word,), Value(slot.name, number)) for number in ends)]
        groups: dict[Hashable, list[_Filling]] = collections.defaultdict(list)
        for value, said in self._ways(templates.slot_values(slot, self._lexicon), self._parts):
            words = tuple(word._replace(slot=slot.name) for word in said)
            matters = self._matters(value) or any(self._is_telling(word.text) for word in words)
            key: Hashable = (value, words) if matters else repr([value.context, type(value.out)])
            groups[key].append(_Filling(words, value))
        return list(map(tuple, groups.values()))

    def _matters(self, value: Value) -> bool:
        home, risks = self._scope.home, self._scope.risks
        named = home.named(value.out)
        if value.slot in ("area", "floor", "domain", "device_class"):
            named = home.matching({value.slot: value.out})
        return bool(value.risk or self._is_telling(value.out)) or any(
            hazards.is_dangerous(one) or risks.keys() & map(name_key, (one.id, *one.names))
            for one in named
        )
