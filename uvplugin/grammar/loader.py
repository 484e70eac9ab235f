"""Reads and checks intents files: Home Assistant's sentence files, with a few more keys."""

import dataclasses
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from hassil.expression import TextChunk

from uvplugin.errors import ErrorCollector, InputError
from uvplugin.grammar.assist import add_home_lists, stock_english
from uvplugin.grammar.faults import find_faults
from uvplugin.grammar.files import intents_files
from uvplugin.grammar.home import Home, name_key
from uvplugin.grammar.intents import (
    ANSWERS,
    CALL_INTENT,
    DEFAULT_GROUP,
    ENDS_OF_CALL,
    RISKS,
    Block,
    Conditions,
    Intent,
    IntentSet,
    Recording,
    Scope,
    Template,
)
from uvplugin.grammar.lists import read_list
from uvplugin.grammar.recordings import read_recording
from uvplugin.grammar.references import unserved, written_tokens
from uvplugin.grammar.schema import INTENTS_FILE
from uvplugin.lexicon.normalize import written_key
from uvplugin.yaml_schema.node import Node, one_of
from uvplugin.yaml_schema.parse import parse_yaml, yaml_bytes
from uvplugin.yaml_schema.schema import Fields

ONLY_ENGLISH = "typed sentences must be English; give other languages as 'recordings'"


class Assist(NamedTuple):
    """What Home Assistant adds to the user's files."""

    home: Home = Home()
    stock_sentences: bool = False


def load_intents(
    paths: Iterable[Path],
    may_be_empty: bool = False,
    assist: Assist | None = None,
    drafts: Mapping[Path, bytes] | None = None,
    without_takes: Collection[Path] = (),
) -> IntentSet:
    """Loads files, and folders recursively. All files share their lists and rules.

    ``drafts`` stand in for what some of the files hold. The exception lists every error.
    """
    paths, errors, roots = list(paths), ErrorCollector(), []
    for file in intents_files(paths):
        with errors.collecting():
            data = drafts[file] if drafts and file in drafts else yaml_bytes(file)
            roots.append(parse_yaml(file, data, errors))
    intent_set = read_intents(roots, assist, without_takes, errors)
    if not intent_set.blocks and not may_be_empty:
        raise no_commands(paths)
    return intent_set


def no_commands(paths: Iterable[Path]) -> InputError:
    where = ", ".join(map(str, paths))
    return InputError(f"{where}: no commands; expected YAML with 'intents' and their sentences")


def read_intents(
    files: Iterable[Node],
    assist: Assist | None = None,
    without_takes: Collection[Path] = (),
    errors: ErrorCollector | None = None,
) -> IntentSet:
    errors = errors or ErrorCollector()
    reader = _Reader(assist.home if assist else Home(), without_takes, errors)
    for root in files:
        reader.read_file(root)
    if assist:
        if stock := stock_english(assist.stock_sentences):
            reader.read_file(stock, is_stock=True)
        elif assist.stock_sentences:
            raise InputError.lacking("stock_sentences", "home-assistant")
        add_home_lists(reader.intent_set, errors)
    return reader.finish()


class _Reader:
    """Gathers files into one intent set. A value is None if its error has been collected."""

    def __init__(self, home: Home, without_takes: Collection[Path], errors: ErrorCollector) -> None:
        self.intent_set = IntentSet(scope=Scope(home=home), are_requests=True)
        self._without_takes = without_takes
        self._errors = errors
        self._without_data: dict[str, Node | None] = {}
        self._groups: dict[str, Node] = {}
        self._risks: dict[str, Node] = {}

    def read_file(self, root: Node, is_stock: bool = False) -> None:
        """The stock file comes last, and yields to the user's."""
        intent_set, file = self.intent_set, INTENTS_FILE.read(root, self._errors) or Fields(root)
        intents = _entries(file, "intents")
        blocks = [block for _, fields, _ in intents for block in fields.get("data") or []]
        language = file.get("language")
        is_recorded = intents and not any(block.get("sentences") for block in blocks)
        if language and not is_recorded and not re.match("(?i)en($|[-_]|glish)", language.text()):
            wanted = f"expected 'en', found {language.text()!r}: {ONLY_ENGLISH}"
            self._errors.add(language.error(wanted))
            self._errors.unread[root.path] = ""
            return
        self._read_scope(file, intent_set.scope, is_stock)
        intent_set.skip_words += file.get("skip_words") or []
        self._read_tables(file)
        for name, fields, _ in intents:
            found = self._read_intent(name, fields, is_stock)
            (intent_set.answers if name in ANSWERS else intent_set.blocks).extend(found)

    def finish(self) -> IntentSet:
        """Runs the checks that need every file."""
        intent_set, scope, add = self.intent_set, self.intent_set.scope, self._errors.add
        for name, given in self._without_data.items():
            if given:
                add(given.lacks(f"expected the key 'data' for {name}, here or in another file"))
        for name in ANSWERS:
            intent_set.intents.pop(name, None)
        for intent in intent_set.intents.values():
            is_implied = intent.name == CALL_INTENT and False not in (intent.call, intent.urgent)
            if intent.call or is_implied:
                intent.call = intent.urgent = True
            if intent.name in ENDS_OF_CALL:
                intent.confirm = True
        groups = {DEFAULT_GROUP, *filter(None, (i.group for i in intent_set.intents.values()))}
        for name, node in self._groups.items():
            if name not in groups:
                add(node.lacks(f"no intent is in {name!r}; expected {one_of(name, groups)}"))
        intent_set.groups = dict.fromkeys(sorted(groups), True) | intent_set.groups
        find_faults(intent_set, self._errors)
        self._errors.raise_if_any()
        if self._risks:
            values = [value for block in intent_set.blocks for value in block.slots.values()]
            values += (value.out for _, value in intent_set.list_values())
            known = set(map(name_key, values))
            said = set(map(name_key, written_tokens(intent_set)))
            intent_set.notes += (
                f"{node.place}: the risk of {name!r} has no effect; no value or entity is called so"
                for name, node in self._risks.items()
                if name_key(name) not in known
                and not scope.home.named(name)
                and not said.issuperset(name_key(name).split())
            )
        intent_set.notes += unserved(intent_set, stock=False)
        return intent_set

    def _read_tables(self, file: Fields) -> None:
        intent_set, risks, add = self.intent_set, self.intent_set.scope.risks, self._errors.add
        for word, readings, node in _entries(file, "pronunciations"):
            if len(word.split()) != 1:
                add(node.error(f"expected one word before the colon, found {word!r}"))
            intent_set.pronunciations.setdefault(written_key(word), []).extend(readings)
        for name, is_on, node in _entries(file, "groups"):
            self._groups[name] = node
            if intent_set.groups.setdefault(name, is_on) != is_on:
                add(node.error(f"expected the same for the group {name} in every file"))
        for name, risk, node in _entries(file, "risks"):
            self._risks[name] = node
            risks[name_key(name)] = max(risk, risks.get(name_key(name), "low"), key=RISKS.index)
        for intent, replies, _ in _entries(file.get("responses") or {}, "intents"):
            for key, template in replies.items():
                intent_set.responses.setdefault((intent, key), str(template or ""))

    def _read_intent(self, name: str, fields: Fields, is_stock: bool) -> list[Block]:
        intent = self.intent_set.intents.setdefault(name, Intent(name))
        for key, value in fields.items():
            if key == "data" or value is None:
                continue
            if getattr(intent, key) not in (None, value):
                wanted = f"expected the same {key} for {name} in every file"
                self._errors.add(fields.nodes[key].error(wanted))
            setattr(intent, key, value)
            if key in ("call", "urgent") and intent.call and intent.urgent is False:
                wanted = f"expected no 'urgent: false' for {name}, as a call for help is urgent"
                self._errors.add(fields.nodes[key].error(wanted))
        first = self._without_data.setdefault(name, fields.node)
        self._without_data[name] = None if "data" in fields else first
        blocks = []
        for entry in fields.get("data") or []:
            with self._errors.collecting():
                blocks.append(self._read_block(entry, intent, is_stock))
        return [block for block in blocks if block.sentences]

    def _read_block(self, fields: Fields, intent: Intent, is_stock: bool) -> Block:
        shared = self.intent_set.scope
        scope = dataclasses.replace(
            shared, rules=shared.rules.new_child(), lists=shared.lists.new_child()
        )
        self._read_scope(fields, scope, is_stock)
        sentences: list[Template | Recording] = list(fields.get("sentences") or [])
        if not is_stock:
            intent.typed += (sentence.source.text() for sentence in sentences)
        if "recordings" in fields:
            takes, text = fields["recordings"] or [], fields.get("text") or intent.name
            if recording := read_recording(takes, text, self._without_takes, self._errors):
                sentences.append(recording)
        elif "text" in fields:
            raise fields.nodes["text"].error("expected 'text' only beside 'recordings'")
        elif not ("sentences" in fields and fields.nodes["sentences"].sequence()):
            wanted = "expected at least one sentence under 'sentences', or 'recordings'"
            raise fields.node.lacks(wanted)
        required, excluded, fixed = (
            dict(fields.get(key) or {}) for key in ("requires_context", "excludes_context", "slots")
        )
        conditions = Conditions(required, excluded)
        slots = dict.fromkeys(conditions.slots) | fixed
        response = str(fields.get("response", "default"))
        return Block(intent, sentences, slots, scope, conditions, response, is_stock)

    def _read_scope(self, fields: Fields, scope: Scope, is_stock: bool) -> None:
        """A rule or a list with an error is still defined, so that no other errors follow."""
        rules, lists, add = scope.rules.maps[0], scope.lists.maps[0], self._errors.add
        given = fields.get("expansion_rules") or Fields(fields.node)
        for name, rule in given.items():
            node = given.nodes[name]
            known = rules.setdefault(name, rule or Template(TextChunk("unusable"), node))
            if rule and known.source.node.value != node.node.value and not is_stock:
                add(node.error(f"expected one rule <{name}>; {known.source.place} has another"))
        for name, entry, node in _entries(fields, "lists"):
            with self._errors.collecting():
                new, old = read_list(entry, self._without_takes, self._errors), lists.get(name)
                if isinstance(old, list) and isinstance(new, list):
                    old += new
                elif lists.setdefault(name, new) != new and not is_stock:
                    add(node.error(f"expected one list {{{name}}}; an earlier file has another"))
        for name in fields.get("lists") or {}:
            lists.setdefault(name, [])


def _entries(fields: Mapping[str, Any], key: str) -> list[tuple[str, Any, Node]]:
    """Returns the name, the value and the node of each usable entry of a section."""
    section: Any = fields.get(key) or {}
    return [(name, v, section.nodes[name]) for name, v in section.items() if v is not None]
