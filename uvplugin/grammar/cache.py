"""Caches large graphs, so that each is compiled once for each state of what it depends on."""

import dataclasses
import json
from collections.abc import Callable
from typing import Any

from uvplugin.grammar.grammar import Grammar, OutputLabel, Stop
from uvplugin.grammar.intents import Block, IntentSet, NumberRange, Recording, SlotList, Template
from uvplugin.grammar.references import references
from uvplugin.grammar.templates import DECOY, Value
from uvplugin.search.graph import Graph
from uvplugin.util.cache import Cache

MAX_GRAPHS = 8
MIN_CHARS = 20_000  # intents with a shorter description compile faster than a user notices
_ARRAYS = [field.name for field in dataclasses.fields(Graph) if field.name != "n_columns"]


def cached(intent_set: IntentSet, blocks: list[Block], make: Callable[[], Grammar]) -> Grammar:
    recordings: dict[Recording, int] = {}
    key = description(intent_set, blocks, recordings).encode()
    if len(key) < MIN_CHARS:
        return make()
    cache = Cache("graphs", MAX_GRAPHS)
    if arrays := cache.read(key, ["text", *_ARRAYS]):
        labels, used, n_columns = json.loads(arrays[0].tobytes())
        graph = Graph(**dict(zip(_ARRAYS, arrays[1:], strict=True)), n_columns=n_columns)
        known = list(recordings)
        return Grammar(
            graph, [_label(x, blocks, known) for x in labels], [known[at] for at in used]
        )
    grammar = make()
    numbers = {block: at for at, block in enumerate(blocks)}
    labels = [_plain(label, numbers, recordings) for label in grammar.labels]
    text = json.dumps(
        [labels, [recordings[r] for r in grammar.recordings], grammar.graph.n_columns]
    )
    graph_arrays = {name: getattr(grammar.graph, name) for name in _ARRAYS}
    cache.write(key, {"text": bytearray(text.encode()), **graph_arrays})
    return grammar


def description(
    intent_set: IntentSet, blocks: list[Block], recordings: dict[Recording, int]
) -> str:
    """All that the graph depends on. Numbers the recordings on the way."""
    lists: dict[int, tuple[int, Any]] = {}

    def said(template: Template | Recording) -> str | int:
        if isinstance(template, Recording):
            return recordings.setdefault(template, len(recordings))
        return f"{type(template.expression).__name__} {template.source.text()}"

    def listed(values: SlotList, block: Block) -> int:
        if id(values) not in lists:
            content: Any = None
            if isinstance(values, NumberRange):
                content = repr(values)
            elif isinstance(values, list):
                content = [[said(v.template), v.out, v.risk, v.context] for v in values]
                content.append(used([value.template for value in values], block, False))
            lists[id(values)] = len(lists), content
        return lists[id(values)][0]

    def used(templates: list[Template | Recording], block: Block, deep: bool = True) -> list[Any]:
        rules, named = references(templates, block.scope)
        return [
            {name: said(rule) for name, rule in rules.items()},
            {name: listed(values, block) for name, values in named.items() if deep},
        ]

    entries = [
        [
            *(block.intent.name, block.intent.is_keyword, block.intent.call),
            *(block.slots, repr(block.conditions)),
            *(list(map(said, block.sentences)), used(block.sentences, block)),
        ]
        for block in blocks
    ]
    readings = {
        word: [n.text() for n in nodes] for word, nodes in intent_set.pronunciations.items()
    }
    skipped = sorted({template.source.text() for template in intent_set.skip_words})
    return json.dumps([entries, list(lists.values()), readings, skipped, intent_set.are_requests])


def _plain(label: OutputLabel, blocks: dict[Block, int], recordings: dict[Recording, int]) -> Any:
    match label:
        case Recording():
            return recordings[label]
        case Stop(Block() as block, can_go_on):
            return [blocks[block], can_go_on]
        case Stop(Value() as value, can_go_on):
            fields = [value.slot, value.out, value.risk, value.context]
            return ["decoy" if value is DECOY else fields, can_go_on]
    return label


def _label(plain: Any, blocks: list[Block], recordings: list[Recording]) -> OutputLabel:
    match plain:
        case int():
            return recordings[plain]
        case [int(block), can_go_on]:
            return Stop(blocks[block], can_go_on)
        case [outcome, *rest]:
            return Stop(DECOY if outcome == "decoy" else outcome and Value(*outcome), *rest)
    return plain
