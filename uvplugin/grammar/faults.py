"""Finds the errors in templates that show only once every file is read."""

from collections.abc import Iterable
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
from uvplugin.grammar.intents import IntentSet, NumberRange, Recording, Scope, SlotList, Template
from uvplugin.grammar.lists import number_range
from uvplugin.lexicon.lexicon import Lexicon
from uvplugin.yaml_schema.node import Node, one_of

MAX_LISTED_WORDS = 200_000  # a list counts once for each slot that it fills
MAX_PERMUTED = 8
WORDS_A_NUMBER = 8
A_WORD = "at least one word that is not optional"


def find_faults(intent_set: IntentSet, errors: ErrorCollector) -> None:
    """A list value that cannot be said is not an error: it is removed, with a note."""
    lexicon, shared = Lexicon(intent_set.pronunciations, errors), intent_set.scope
    lists, refused = _Lists(lexicon, errors, intent_set.notes), set[Node]()
    for block in intent_set.blocks + intent_set.answers:
        if not block.is_stock:
            _Sentences(block.scope, lists, refused).check(block.sentences)
    _Sentences(shared, lists, refused).check(intent_set.skip_words)
    loops = _Loops(shared, errors, lexicon)
    for name, rule in shared.rules.items():
        loops.whole(Template(RuleReference(rule_name=name), rule.source))
    for name, values in shared.lists.items():  # the stock sentences may use any
        lists.check(name, values, shared)


class _Found(NamedTuple):
    has_word: bool = True  # however it is read
    is_sayable: bool = True


class _Walk:
    """Walks templates, visiting each rule once. Subclasses check the text and the lists."""

    def __init__(self, scope: Scope, errors: ErrorCollector, lexicon: Lexicon) -> None:
        self._scope, self._errors, self._lexicon = scope, errors, lexicon
        self._open: list[str] = []
        self._rules: dict[str, _Found] = {}

    def whole(self, template: Template) -> _Found:
        try:
            return self._walk(template.expression, template.source)
        except RecursionError:
            self._open.clear()
            wanted = "too large to compile; expected fewer nested rules"
            self._errors.add(template.source.error(wanted))
            return _Found()

    def _text(self, text: str, source: Node) -> _Found:
        return _Found()

    def _list(self, reference: ListReference, source: Node) -> None:
        """May raise InputError."""

    def _unknown_rule(self, name: str, source: Node) -> None:
        known = one_of(name, rules) if (rules := self._scope.rules) else "its definition"
        message = f"unknown rule <{name}>; expected {known} in 'expansion_rules'"
        self._errors.add(source.lacks(message, name))

    def _walk(self, expression: Expression, source: Node) -> _Found:
        match expression:
            case TextChunk():
                return self._text(expression.text, source)
            case RuleReference():
                return self._rule(expression.rule_name, source)
            case ListReference():
                with self._errors.collecting():
                    self._list(expression, source)
            case Group():
                if isinstance(expression, Permutation) and len(expression.items) > MAX_PERMUTED:
                    wanted = f"expected at most {MAX_PERMUTED} items in a permutation"
                    self._errors.add(source.error(wanted))
                parts = [self._walk(item, source) for item in expression.items]
                join = all if isinstance(expression, Alternative) else any
                return _Found(join(p.has_word for p in parts), all(p.is_sayable for p in parts))
        return _Found()

    def _rule(self, name: str, source: Node) -> _Found:
        if name in self._open:
            wanted = f"<{name}> refers to itself; expected rules without loops"
            self._errors.add(source.error(wanted))
        elif (rule := self._scope.rules.get(name)) is None:
            self._unknown_rule(name, source)
        elif name not in self._rules:
            self._open.append(name)
            self._rules[name] = self._walk(rule.expression, rule.source)
            self._open.pop()
        return self._rules.get(name, _Found())


class _Loops(_Walk):
    """Looks only for loops: an unused rule may refer to rules that are local to a block."""

    def _unknown_rule(self, name: str, source: Node) -> None:
        pass


class _Values(_Walk):
    """Checks the template of a list value."""

    def can_say(self, template: Template) -> bool:
        has_word, is_sayable = self.whole(template)
        if isinstance(template.expression, TextChunk):
            return has_word
        if is_sayable and not has_word:
            self._errors.add(template.source.expected(A_WORD))
        return is_sayable

    def _text(self, text: str, source: Node) -> _Found:
        if self._lexicon.can_say(text):
            return _Found()
        return _Found(False, not self._lexicon.problems(text))

    def _list(self, reference: ListReference, source: Node) -> None:
        name = reference.list_name
        raise source.error(f"{{{name}}} is inside a list value; expected words and rules only")


class _Lists:
    """Checks each list once, and counts the words of those that are used."""

    def __init__(self, lexicon: Lexicon, errors: ErrorCollector, notes: list[str]) -> None:
        self.lexicon, self.errors, self._notes = lexicon, errors, notes
        self._sizes: dict[int, int] = {}
        self._slots: set[tuple[object, str]] = set()
        self._n_words = 0

    def use(self, reference: ListReference, source: Node, scope: Scope) -> None:
        name, bounds = reference.list_name, reference.get_inline_range()
        if not bounds and name not in scope.lists:
            known = one_of(name, scope.lists) if scope.lists else "its definition"
            raise source.lacks(f"unknown list {{{name}}}; expected {known} in 'lists'", name)
        values = number_range(source, *bounds) if bounds else scope.lists[name]
        if (slot := (bounds or id(values), reference.slot_name)) not in self._slots:
            self._slots.add(slot)
            before = self._n_words
            self._n_words += self.check(name, values, scope)
            if before <= MAX_LISTED_WORDS < self._n_words:
                wanted = f"expected at most {MAX_LISTED_WORDS:,} words in the lists that are used"
                raise source.error(f"too large to compile with {{{name}}}; {wanted}")

    def check(self, name: str, values: SlotList, scope: Scope) -> int:
        """Returns its size in words."""
        if isinstance(values, NumberRange):
            return WORDS_A_NUMBER * values.n_steps * values.n_parts
        if isinstance(values, list) and id(values) not in self._sizes:
            walk = _Values(scope, self.errors, self.lexicon)
            values[:] = [value for value in values if self._keeps(name, value.template, walk)]
            texts = (v.template.source.text() for v in values if isinstance(v.template, Template))
            self._sizes[id(values)] = sum(1 + text.count(" ") for text in texts)
        return self._sizes.get(id(values), 0)

    def _keeps(self, name: str, template: Template | Recording, walk: _Values) -> bool:
        if isinstance(template, Recording) or walk.can_say(template):
            return True
        self._notes.append(
            f"{template.source.place}: cannot say {template.source.text()!r}, so it is left "
            f"out of {{{name}}}; write it in Latin letters under 'in', or give 'recordings'"
        )
        return False


class _Sentences(_Walk):
    def __init__(self, scope: Scope, lists: _Lists, refused: set[Node]) -> None:
        """``refused`` has the templates whose first unsayable word has been named."""
        super().__init__(scope, lists.errors, lists.lexicon)
        self._lists, self._refused = lists, refused

    def check(self, templates: Iterable[Template | Recording]) -> None:
        for template in templates:
            if isinstance(template, Template) and not self.whole(template).has_word:
                self._errors.add(template.source.expected(A_WORD))

    def _text(self, text: str, source: Node) -> _Found:
        if not (problems := self._lexicon.problems(text)):
            return _Found(self._lexicon.can_say(text))
        if source not in self._refused:
            self._refused.add(source)
            self._errors.add(source.error(problems[0]))
        return _Found(is_sayable=False)

    def _list(self, reference: ListReference, source: Node) -> None:
        self._lists.use(reference, source, self._scope)
