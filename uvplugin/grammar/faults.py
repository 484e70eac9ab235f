"""Mistakes in templates that show only once every file is read."""

from collections.abc import Iterable

from hassil.expression import ListReference, RuleReference, TextChunk

from uvplugin.errors import ErrorCollector
from uvplugin.grammar.intents import IntentSet, NumberRange, Recording, Scope, SlotList, Template
from uvplugin.grammar.lists import number_range
from uvplugin.grammar.walk import Found, Walk
from uvplugin.lexicon.lexicon import Lexicon
from uvplugin.yaml_schema.node import Node, one_of

MAX_LISTED_WORDS = 200_000  # a list counts once for each slot that it fills
WORDS_A_NUMBER = 8
A_WORD = "at least one word that is not optional"


def find_faults(intent_set: IntentSet, errors: ErrorCollector) -> None:
    """A list value that cannot be said is no fault: it is taken out, with a note."""
    lexicon, shared = Lexicon(intent_set.pronunciations, errors), intent_set.scope
    lists, refused = _Lists(lexicon, errors, intent_set.notes), set[Node]()
    for block in intent_set.blocks + intent_set.answers:
        if not block.is_stock:
            _Sentences(block.scope, errors, lexicon, lists, refused).check(block.sentences)
    _Sentences(shared, errors, lexicon, lists, refused).check(intent_set.skip_words)
    loops = _Loops(shared, errors)
    for name, rule in shared.rules.items():
        loops.whole(Template(RuleReference(rule_name=name), rule.source))
    for name, values in shared.lists.items():  # the stock sentences may use any
        lists.check(name, values, shared)


class _Loops(Walk):
    """For rules that perhaps nothing uses, whose names may be those of some entry's own."""

    def _unknown_rule(self, name: str, source: Node) -> None:
        pass


class _Values(Walk):
    def __init__(self, scope: Scope, errors: ErrorCollector, lexicon: Lexicon) -> None:
        super().__init__(scope, errors)
        self._lexicon = lexicon

    def can_say(self, template: Template) -> bool:
        has_word, is_sayable = self.whole(template)
        if isinstance(template.expression, TextChunk):
            return has_word
        if is_sayable and not has_word:
            self._errors.add(template.source.expected(A_WORD))
        return is_sayable

    def _text(self, text: str, source: Node) -> Found:
        if self._lexicon.can_say(text):
            return Found()
        return Found(False, not self._lexicon.problems(text))

    def _list(self, reference: ListReference, source: Node) -> None:
        name = reference.list_name
        raise source.error(f"{{{name}}} is inside a list value; expected words and rules only")


class _Lists:
    """Checks each list once, and counts the words of those that are used."""

    def __init__(self, lexicon: Lexicon, errors: ErrorCollector, notes: list[str]) -> None:
        self._lexicon, self._errors, self._notes = lexicon, errors, notes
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
            walk = _Values(scope, self._errors, self._lexicon)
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


class _Sentences(Walk):
    def __init__(
        self,
        scope: Scope,
        errors: ErrorCollector,
        lexicon: Lexicon,
        lists: _Lists,
        refused: set[Node],
    ) -> None:
        """``refused`` has the templates whose first unsayable word has been named."""
        super().__init__(scope, errors)
        self._lexicon, self._lists, self._refused = lexicon, lists, refused

    def check(self, templates: Iterable[Template | Recording]) -> None:
        for template in templates:
            if isinstance(template, Template) and not self.whole(template).has_word:
                self._errors.add(template.source.expected(A_WORD))

    def _text(self, text: str, source: Node) -> Found:
        if not (problems := self._lexicon.problems(text)):
            return Found(self._lexicon.can_say(text))
        if source not in self._refused:
            self._refused.add(source)
            self._errors.add(source.error(problems[0]))
        return Found(is_sayable=False)

    def _list(self, reference: ListReference, source: Node) -> None:
        self._lists.use(reference, source, self._scope)
