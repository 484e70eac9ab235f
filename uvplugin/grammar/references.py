"""Finds the rules, lists and words that a block's sentences depend on."""

from collections.abc import Iterable

from hassil.expression import Expression, Group, ListReference, RuleReference, TextChunk

from uvplugin.grammar.intents import IntentSet, Recording, Scope, SlotList, Template, Wildcard
from uvplugin.yaml_schema.node import Node


def references(
    templates: Iterable[Template | Recording], scope: Scope
) -> tuple[dict[str, Template], dict[str, SlotList]]:
    """Follows rules, but not list values. Undefined names are left out."""
    rules: dict[str, Template] = {}
    lists: dict[str, SlotList] = {}
    todo: list[Expression] = [t.expression for t in templates if isinstance(t, Template)]
    while todo:
        match todo.pop():
            case Group(items=items):
                todo += items
            case RuleReference(rule_name=name) if name not in rules and name in scope.rules:
                rules[name] = scope.rules[name]
                todo.append(rules[name].expression)
            case ListReference(list_name=name) if name in scope.lists:
                lists[name] = scope.lists[name]
    return rules, lists


def written_tokens(
    intent_set: IntentSet, templates: Iterable[Template] | None = None
) -> dict[str, Node]:
    """Maps each token to its first template, among these or else all of the user's."""
    if templates is None:
        used: dict[int, Iterable[Template | Recording]] = {0: intent_set.skip_words}
        for block in (block for block in intent_set.blocks if not block.is_stock):
            rules, lists = references(block.sentences, block.scope)
            used[id(block)] = [*block.sentences, *rules.values()]
            for values in lists.values():
                if isinstance(values, list) and id(values) not in used:
                    used[id(values)] = [value.template for value in values]
        templates = (one for some in used.values() for one in some if isinstance(one, Template))
    found: dict[str, Node] = {}
    for template in templates:
        todo = [template.expression]
        while todo:
            match todo.pop():
                case Group(items=items):
                    todo += reversed(items)
                case TextChunk(text=text):
                    for token in text.split():
                        found.setdefault(token, template.source)
    return found


def unserved(intent_set: IntentSet, stock: bool) -> list[str]:
    """Describes each of the user's sentences, or the stock ones, that cannot be heard in full."""
    lines = []
    for block in (block for block in intent_set.blocks if block.is_stock == stock):
        for sentence in block.sentences:
            for name, values in references([sentence], block.scope)[1].items():
                if isinstance(values, Wildcard) or not (values or stock):
                    why = "a wildcard" if values else "which is empty"
                    source = sentence.source
                    said = f"{block.intent.name} {source.text()!r}"
                    lines.append(f"{source.place}: {said} is not heard with {{{name}}}, {why}")
                    break
    return lines
