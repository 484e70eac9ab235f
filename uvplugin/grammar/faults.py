"""Mistakes in templates that show only once every file is read."""

from collections.abc import Iterable

from hassil.expression import (
    Alternative,
    Expression,
    Group,
    ListReference,
    Permutation,
    RuleReference,
    TextChunk,
)

from uvplugin.errors import Mistakes
from uvplugin.grammar.intents import NumberRange, Recording, Scope, SlotList, Template, Vocabulary
from uvplugin.grammar.lexicon import Lexicon
from uvplugin.grammar.lists import number_range
from uvplugin.yamlnode import Node, one_of

MAX_PERMUTED = 8
MAX_LISTED_WORDS = 200_000  # a list counts once for each slot that it fills
WORDS_A_NUMBER = 8


def find_faults(vocabulary: Vocabulary, mistakes: Mistakes) -> None:
    """A list value that cannot be said is no fault: it is taken out, with a note."""
    walker = _Walker(Lexicon(vocabulary.pronunciations, mistakes), mistakes, vocabulary.notes)
    for block in vocabulary.blocks + vocabulary.answers:
        if not block.is_stock:
            walker.check(block.sentences, block.scope)
    walker.check(vocabulary.skip_words, vocabulary.scope)
    walker.check_loops(vocabulary.scope)
    for name, values in vocabulary.scope.lists.items():  # the stock sentences may use any
        walker.check_list(name, values, vocabulary.scope)


class _Walker:
    def __init__(self, lexicon: Lexicon, mistakes: Mistakes, notes: list[str]) -> None:
        self._lexicon, self._mistakes, self._notes = lexicon, mistakes, notes
        self._scope = Scope()
        self._open: list[str] = []
        self._rules: dict[tuple[str, bool], bool] = {}
        self._is_in_value = self._loops_only = False
        self._unsayable: list[str] = []
        self._refused: set[Node] = set()
        self._sizes: dict[int, int] = {}
        self._slots: set[tuple[object, str]] = set()
        self._n_words = 0

    def check(self, templates: Iterable[Template | Recording], scope: Scope) -> None:
        self._scope, self._rules = scope, {}
        for template in templates:
            if isinstance(template, Template):
                self._whole(template)

    def check_loops(self, scope: Scope) -> None:
        """Also in rules that nothing uses, whose names may be those of some entry's own lists."""
        self._scope, self._rules, self._loops_only = scope, {}, True
        for name, rule in scope.rules.items():
            self._whole(Template(RuleReference(rule_name=name), rule.source))
        self._loops_only = False

    def check_list(self, name: str, values: SlotList, scope: Scope) -> int:
        """Returns its size in words."""
        if isinstance(values, NumberRange):
            return WORDS_A_NUMBER * values.n_steps * values.n_parts
        if isinstance(values, list) and id(values) not in self._sizes:
            outer, self._scope, self._open = (self._scope, self._open), scope, []
            values[:] = [value for value in values if self._can_say(name, value.template)]
            self._scope, self._open = outer
            texts = (v.template.source.text() for v in values if isinstance(v.template, Template))
            self._sizes[id(values)] = sum(1 + text.count(" ") for text in texts)
        return self._sizes.get(id(values), 0)

    def _can_say(self, name: str, template: Template | Recording) -> bool:
        if isinstance(template, Recording):
            return True
        self._is_in_value, self._unsayable = True, []
        is_said = self._whole(template)
        self._is_in_value = False
        if self._unsayable or not is_said:
            self._notes.append(
                f"{template.source.place}: cannot say {template.source.text()!r}, so it is left "
                f"out of {{{name}}}; write it in Latin letters under 'in', or give 'recordings'"
            )
        return is_said and not self._unsayable

    def _whole(self, template: Template) -> bool:
        source = template.source
        try:
            is_said = self._walk(template.expression, source)
        except RecursionError:
            self._open.clear()
            self._mistakes.add(source.error("too large to compile; expected fewer nested rules"))
            return True
        if is_said or self._loops_only:
            return True
        if self._is_in_value and isinstance(template.expression, TextChunk):
            return False
        self._mistakes.add(source.expected("at least one word that is not optional"))
        return True

    def _walk(self, expression: Expression, source: Node) -> bool:
        """Whether it always holds a word."""
        match expression:
            case TextChunk():
                return self._loops_only or self._text(expression.text, source)
            case RuleReference():
                return self._rule(expression.rule_name, source)
            case ListReference() if not self._loops_only:
                with self._mistakes.noting():
                    self._list(expression, source)
            case Group():
                if isinstance(expression, Permutation) and len(expression.items) > MAX_PERMUTED:
                    wanted = f"expected at most {MAX_PERMUTED} items in a permutation"
                    self._mistakes.add(source.error(wanted))
                said = [self._walk(item, source) for item in expression.items]
                return all(said) if isinstance(expression, Alternative) else any(said)
        return True

    def _text(self, text: str, source: Node) -> bool:
        if not (problems := self._lexicon.problems(text)):
            return self._lexicon.can_say(text)
        if self._is_in_value:
            self._unsayable += problems
        elif source not in self._refused:
            self._refused.add(source)
            self._mistakes.add(source.error(problems[0]))
        return True

    def _rule(self, name: str, source: Node) -> bool:
        rules, key = self._scope.rules, (name, self._is_in_value)
        if name in self._open:
            self._mistakes.add(
                source.error(f"<{name}> refers to itself; expected rules without loops")
            )
        elif name not in rules and not self._loops_only:
            known = one_of(name, rules) if rules else "its definition"
            message = f"unknown rule <{name}>; expected {known} in 'expansion_rules'"
            self._mistakes.add(source.lacks(message, name))
        elif name in rules and key not in self._rules:
            self._open.append(name)
            self._rules[key] = self._walk(rules[name].expression, rules[name].source)
            self._open.pop()
        return self._rules.get(key, True)

    def _list(self, reference: ListReference, source: Node) -> None:
        name, lists = reference.list_name, self._scope.lists
        if self._is_in_value:
            raise source.error(f"{{{name}}} is inside a list value; expected words and rules only")
        bounds = reference.get_inline_range()
        if not bounds and name not in lists:
            known = one_of(name, lists) if lists else "its definition"
            raise source.lacks(f"unknown list {{{name}}}; expected {known} in 'lists'", name)
        values = number_range(source, *bounds) if bounds else lists[name]
        if (slot := (bounds or id(values), reference.slot_name)) not in self._slots:
            self._slots.add(slot)
            before = self._n_words
            self._n_words += self.check_list(name, values, self._scope)
            if before <= MAX_LISTED_WORDS < self._n_words:
                wanted = f"expected at most {MAX_LISTED_WORDS:,} words in the lists that are used"
                raise source.error(f"too large to compile with {{{name}}}; {wanted}")
