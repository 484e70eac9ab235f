"""Walks templates through their rules, and notes the mistakes that any template can have."""

from typing import NamedTuple

from hassil.expression import (
    Alternative,
    Expression,
    Group,
    ListReference,
    Permutation,
    RuleReference,
    TextChunk,
)

from uvplugin.errors import ErrorCollector
from uvplugin.grammar.intents import Scope, Template
from uvplugin.yaml_schema.node import Node, one_of

MAX_PERMUTED = 8


class Found(NamedTuple):
    has_word: bool = True  # however it is read
    is_sayable: bool = True


class Walk:
    """By itself it passes over text and lists. It walks each rule once."""

    def __init__(self, scope: Scope, errors: ErrorCollector) -> None:
        self._scope, self._errors = scope, errors
        self._open: list[str] = []
        self._rules: dict[str, Found] = {}

    def whole(self, template: Template) -> Found:
        try:
            return self._walk(template.expression, template.source)
        except RecursionError:
            self._open.clear()
            wanted = "too large to compile; expected fewer nested rules"
            self._errors.add(template.source.error(wanted))
            return Found()

    def _text(self, text: str, source: Node) -> Found:
        return Found()

    def _list(self, reference: ListReference, source: Node) -> None:
        """May raise InputError."""

    def _unknown_rule(self, name: str, source: Node) -> None:
        known = one_of(name, rules) if (rules := self._scope.rules) else "its definition"
        message = f"unknown rule <{name}>; expected {known} in 'expansion_rules'"
        self._errors.add(source.lacks(message, name))

    def _walk(self, expression: Expression, source: Node) -> Found:
        match expression:
            case TextChunk():
                return self._text(expression.text, source)
            case RuleReference():
                return self._rule(expression.rule_name, source)
            case ListReference():
                with self._errors.noting():
                    self._list(expression, source)
            case Group():
                if isinstance(expression, Permutation) and len(expression.items) > MAX_PERMUTED:
                    wanted = f"expected at most {MAX_PERMUTED} items in a permutation"
                    self._errors.add(source.error(wanted))
                parts = [self._walk(item, source) for item in expression.items]
                join = all if isinstance(expression, Alternative) else any
                return Found(join(p.has_word for p in parts), all(p.is_sayable for p in parts))
        return Found()

    def _rule(self, name: str, source: Node) -> Found:
        if name in self._open:
            wanted = f"<{name}> refers to itself; expected rules without loops"
            self._errors.add(source.error(wanted))
        elif (rule := self._scope.rules.get(name)) is None:
            self._unknown_rule(name, source)
        elif name not in self._rules:
            self._open.append(name)
            self._rules[name] = self._walk(rule.expression, rule.source)
            self._open.pop()
        return self._rules.get(name, Found())
