"""Intents as a JSGF grammar, template by template. Skip words and recordings are left out."""

import itertools
import re
from collections.abc import Iterable

from hassil.expression import (
    Alternative,
    Expression,
    Group,
    ListReference,
    Permutation,
    RuleReference,
    Sequence,
    TextChunk,
)
from hassil.sample import sample_expression

from uvplugin.grammar.intents import IntentSet, NumberRange, Scope, Template
from uvplugin.lexicon.lexicon import Lexicon
from uvplugin.lexicon.normalize import Wording, number_forms


class Jsgf:
    def __init__(self, vocabulary: IntentSet, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.words: set[str] = set()
        sentences = [
            self._expression(template.expression, template, block.scope)
            for block in vocabulary.blocks
            for template in block.sentences
            if isinstance(template, Template)
        ]
        self.text = f"#JSGF V1.0;\ngrammar commands;\npublic <command> = {_either(sentences)};\n"

    def _phrases(self, phrases: Iterable[Wording]) -> str:
        phrases = list(phrases)
        self.words.update(*phrases)
        return _either(map(" ".join, phrases))

    def _expression(self, expression: Expression, template: Template, scope: Scope) -> str:
        def convert(item: Expression) -> str:
            return self._expression(item, template, scope)

        match expression:
            case TextChunk(text=text):
                forms = (self._lexicon.spoken_forms(t, template.source) for t in text.split())
                return " ".join(map(self._phrases, forms))
            case Alternative(items=items):
                return _either(map(convert, items))
            case Permutation(items=items):
                return _either(map(" ".join, itertools.permutations(map(convert, items))))
            case Group(items=items):
                return " ".join(map(convert, _whole_words(items)))
            case RuleReference(rule_name=name):
                return convert(scope.rules[name].expression)
        assert isinstance(expression, ListReference)
        if bounds := expression.get_inline_range():
            numbers: Iterable[float] = range(bounds[0], bounds[1] + 1, bounds[2])
        elif isinstance(values := scope.lists[expression.list_name], NumberRange):
            numbers = values.numbers
        else:
            assert isinstance(values, list), "JSGF has no wildcards"
            typed = (value.template for value in values if isinstance(value.template, Template))
            return _either(convert(one.expression) for one in typed)
        return self._phrases(form for number in numbers for form in number_forms(number))


def _either(choices: Iterable[str]) -> str:
    unique = dict.fromkeys(choice.strip() for choice in choices)
    body = " | ".join(filter(None, unique))
    if not body or len(unique) == 1:
        return body
    return f"[{body}]" if "" in unique else f"({body})"


def _whole_words(items: list[Expression]) -> list[Expression]:
    """JSGF has no parts of words, so "light[s]" becomes "(light|lights)"."""
    runs: list[list[Expression]] = [[]]
    for item in items:
        if isinstance(item, TextChunk):
            first, *rest = re.split(r"\s+", item.text)
            runs[-1] += [TextChunk(first)] if first else []
            runs += [[TextChunk(word)] if word else [] for word in rest]
        elif isinstance(item, Group) and not _has_references(item):
            runs[-1].append(item)
        else:
            runs += [[item], []]
    return [
        run[0]
        if len(run) == 1
        else Alternative([TextChunk(text) for text in sample_expression(Sequence(run))])
        for run in runs
        if run
    ]


def _has_references(expression: Expression) -> bool:
    if isinstance(expression, Group):
        return any(map(_has_references, expression.items))
    return not isinstance(expression, TextChunk)
