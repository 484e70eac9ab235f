"""Expands sentence templates into automata over spoken words, without listing their sentences."""

import functools
import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from hassil.expression import (
    Alternative,
    Expression,
    Group,
    ListReference,
    Permutation,
    RuleReference,
    TextChunk,
)

from uvplugin.grammar.automaton import Automaton, TooLargeError
from uvplugin.grammar.decoys import NUMBERS
from uvplugin.grammar.intents import (
    Block,
    ListValue,
    NumberRange,
    Recording,
    Risk,
    Scope,
    SlotList,
    Template,
    Wildcard,
)
from uvplugin.grammar.lists import number_range
from uvplugin.lexicon.lexicon import SUFFIX_S, Lexicon
from uvplugin.lexicon.normalize import number_forms, ordinal_forms
from uvplugin.yaml_schema.node import Node

MAX_SPELLINGS = 4096  # of one word with optional parts, or one list value without ``out``
MAX_STEPS = 200_000  # parts of one template, with its rules expanded
# What an unfinished word begins with after a list, a number, and a number as an ordinal.
_AFTER_LIST, _AFTER_NUMBER, _AFTER_ORDINAL = _AFTER = "\0", "\1", "\2"
_ORDINAL_ENDING = re.compile(r".(?i:st|nd|rd|th)\W*")


@dataclass(frozen=True, eq=False)
class Slot:
    """A place for one value of a list. Sentences that share a slot share one copy of the list."""

    name: str | None  # None: what is said there is not reported
    values: list[ListValue] | NumberRange
    scope: Scope
    is_ordinal: bool = False


@dataclass(frozen=True, eq=False)
class Value:
    slot: str | None
    out: Any
    risk: Risk | None = None
    context: dict[str, Any] = field(default_factory=dict)


DECOY = Value(None, None)  # marks a path that must not be acted on

Words = Automaton[str | Slot | Recording, Block | Value | None]
# hassil's chunks are not words ("light[s]"), so each node is keyed by its unfinished word.
Frontier = dict[str, int]
End = TypeVar("End")


class _Slots:
    """Splits each list by which blocks' conditions its values meet, so that none is copied."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._conditions = list({repr(b.conditions): b.conditions for b in blocks}.values())
        self._made: dict[tuple[str | None, int | str], list[Slot]] = {}

    def of(self, block: Block, reference: ListReference, source: Node) -> list[Slot]:
        name, lists = reference.list_name, block.scope.lists
        bounds = reference.get_inline_range()
        slot = None if reference.is_capture else reference.slot_name
        if (key := (slot, name if bounds else id(lists[name]))) not in self._made:
            parts = self._parts(number_range(source, *bounds) if bounds else lists[name])
            self._made[key] = [Slot(slot, part, block.scope) for part in parts]
            if parts and isinstance(parts[0], NumberRange):
                self._made[key].append(Slot(slot, parts[0], block.scope, is_ordinal=True))
        return [
            slot
            for slot in self._made[key]
            if isinstance(slot.values, NumberRange)
            or block.conditions.allow(slot.values[0].context)
        ]

    def _parts(self, values: SlotList) -> Sequence[list[ListValue] | NumberRange]:
        if not isinstance(values, list):
            return [] if isinstance(values, Wildcard) else [values]
        parts: dict[tuple[bool, ...], list[ListValue]] = {}
        for value in values:
            met = tuple(conditions.allow(value.context) for conditions in self._conditions)
            parts.setdefault(met, []).append(value)
        return list(parts.values())


def sentences(blocks: Sequence[Block], lexicon: Lexicon) -> Words:
    words, slots = Words(), _Slots(blocks)
    starts: dict[str, int] = {}
    for block in blocks:
        if block.intent.name not in starts:
            starts[block.intent.name] = words.node(0)
        start = starts[block.intent.name]
        slots_of = functools.partial(slots.of, block)
        end = words.node(
            *(
                _Expander(words, lexicon, block.scope, slots_of).add(t, start)
                for t in block.sentences
            )
        )
        words.end(end, block)
        if block.intent.is_keyword and not block.intent.call:  # the compiler joins calls
            words.jump(end, start)  # "stop, stop!"
    return words


def phrases(templates: Iterable[Template], lexicon: Lexicon, outcome: Value | None = None) -> Words:
    words = Words()
    ends = (_Expander(words, lexicon, Scope()).add(template, 0) for template in templates)
    words.end(words.node(*ends), outcome)
    return words


def slot_values(slot: Slot, lexicon: Lexicon) -> Words:
    words = Words()
    if isinstance(slot.values, NumberRange):
        multiplier, forms = (
            slot.values.multiplier,
            ordinal_forms if slot.is_ordinal else number_forms,
        )
        for number in slot.values.numbers:
            value = Value(
                slot.name, number if multiplier is None else round(number * multiplier, 9)
            )
            for form in forms(number):
                words.end(words.branch(form), value)
        for number in sorted(NUMBERS.difference(slot.values.numbers)):
            words.end(words.branch(forms(number)[0]), DECOY)
        return words
    for entry in slot.values:
        expander = _Expander(words, lexicon, slot.scope)
        source = entry.template.source
        if entry.out is None and isinstance(entry.template, Template):
            for text in expander.wordings(entry.template):
                end = expander.add(Template(TextChunk(text), source), 0)
                words.end(end, Value(slot.name, text, entry.risk, entry.context))
        else:
            value = Value(slot.name, entry.out, entry.risk, entry.context)
            words.end(expander.add(entry.template, 0), value)
    return words


def _after(slot: Slot) -> str:
    if not isinstance(slot.values, NumberRange):
        return _AFTER_LIST
    return _AFTER_ORDINAL if slot.is_ordinal else _AFTER_NUMBER


class _Expander:
    def __init__(
        self,
        words: Words,
        lexicon: Lexicon,
        scope: Scope,
        slots_of: Callable[[ListReference, Node], list[Slot]] | None = None,
    ) -> None:
        self._words = words
        self._lexicon = lexicon
        self._scope = scope
        self._slots_of = slots_of
        self._n_steps = 0
        self._keep_spaces = False

    def add(self, template: Template | Recording, source: int) -> int:
        """Returns the node where the template ends."""
        if isinstance(template, Recording):
            return self._words.chain(source, [template])
        return self._expand_whole(template, source, self._end_word)

    def wordings(self, template: Template) -> list[str]:
        """Each text that a template stands for, found by treating all of it as one word."""
        self._keep_spaces = True
        texts = self._expand_whole(template, self._words.node(), lambda frontier, _: frontier)
        self._keep_spaces = False
        return list(dict.fromkeys(" ".join(text.split()) for text in texts))

    def _expand_whole(
        self, template: Template, start: int, finish: Callable[[Frontier, Node], End]
    ) -> End:
        try:
            source = template.source
            return finish(self._expand(template.expression, {"": start}, source), source)
        except (TooLargeError, RecursionError) as error:
            message = "too large to compile; expected fewer permutations and nested rules"
            raise template.source.error(message) from error

    def _expand(self, expression: Expression, frontier: Frontier, source: Node) -> Frontier:
        self._n_steps += len(frontier)
        if self._n_steps > MAX_STEPS or len(frontier) > MAX_SPELLINGS:
            raise TooLargeError
        match expression:
            case TextChunk():
                return self._text(expression.text, frontier, source)
            case Alternative():
                return self._union(self._expand(e, frontier, source) for e in expression.items)
            case Permutation():
                return self._permutation(expression.items, frontier, source)
            case Group():
                for item in expression.items:
                    frontier = self._expand(item, frontier, source)
                return frontier
            case RuleReference():
                rule = self._scope.rules[expression.rule_name]
                return self._expand(rule.expression, frontier, rule.source)
        assert isinstance(expression, ListReference) and self._slots_of is not None
        start = self._end_word(frontier, source)
        return self._union(
            {_after(slot): self._words.chain(start, [slot])}
            for slot in self._slots_of(expression, source)
        )

    def _text(self, text: str, frontier: Frontier, source: Node) -> Frontier:
        first, *rest = [text] if self._keep_spaces else re.split(r"\s+", text)
        frontier = {unfinished + first: node for unfinished, node in frontier.items()}
        for token in rest:
            frontier = {token: self._end_word(frontier, source)}
        return frontier

    def _end_word(self, frontier: Frontier, source: Node) -> int:
        ends = []
        for token, node in frontier.items():
            if not token.startswith(_AFTER):
                forms = self._lexicon.spoken_forms(token, source)
            elif token[0] != _AFTER_LIST and _ORDINAL_ENDING.fullmatch(token):
                forms = [()] * (token[0] == _AFTER_ORDINAL)
            elif token[0] == _AFTER_ORDINAL:
                forms = []
            elif re.fullmatch(".['\u2019]?s\\W*", token):
                forms = [(SUFFIX_S,)]
            else:
                forms = self._lexicon.spoken_forms(token[1:], source)
            ends += [self._words.chain(node, form) for form in forms]
        return ends[0] if len(ends) == 1 else self._words.node(*ends)

    def _union(self, frontiers: Iterable[Frontier]) -> Frontier:
        nodes: dict[str, list[int]] = {}
        for frontier in frontiers:
            for unfinished, node in frontier.items():
                nodes.setdefault(unfinished, []).append(node)
        return {unfinished: self._words.node(*group) for unfinished, group in nodes.items()}

    def _permutation(self, items: list[Expression], frontier: Frontier, source: Node) -> Frontier:
        """One frontier for each subset of the items, not for each order."""
        after = {frozenset[int](): frontier}
        for size in range(1, len(items) + 1):
            for said in map(frozenset, itertools.combinations(range(len(items)), size)):
                after[said] = self._union(
                    self._expand(items[last], after[said - {last}], source) for last in sorted(said)
                )
        return after[frozenset(range(len(items)))]
