"""Reads and checks intents files: Home Assistant's sentence files, with a few more keys."""

import dataclasses
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from uvplugin.errors import InputError
from uvplugin.grammar.home import Home, name_key
from uvplugin.grammar.home_lists import add_home_lists
from uvplugin.grammar.intents import (
    ANSWERS,
    DEFAULT_GROUP,
    RISKS,
    Block,
    Conditions,
    Intent,
    Recording,
    Scope,
    Template,
    Vocabulary,
)
from uvplugin.grammar.lists import (
    read_list,
    read_literal,
    read_risk,
    read_template,
    read_values,
    section,
)
from uvplugin.grammar.recordings import read_recording, voice_folder
from uvplugin.grammar.references import unserved
from uvplugin.grammar.spoken import written_key
from uvplugin.grammar.stock import stock_english
from uvplugin.yamlfile import Node, one_of, read_yaml

# After the keys that we use come Home Assistant's own that do not change what is heard or meant.
_FILE_KEYS = (
    *("language", "intents", "lists", "expansion_rules", "skip_words", "pronunciations"),
    *("groups", "risks", "responses", "settings"),
)
_BLOCK_KEYS = (
    *("sentences", "recordings", "text", "slots", "lists", "expansion_rules"),
    *("requires_context", "excludes_context", "response"),
    *("metadata", "settings", "required_keywords", "inferred_domain", "name_domains"),
)
_OPTIONS = {
    "risk": read_risk,
    "confirm": Node.flag,
    "urgent": Node.flag,
    "group": Node.text,
    "question": Node.text,
}


class Assist(NamedTuple):
    """What Home Assistant adds to the user's files."""

    home: Home = Home()
    stock_sentences: bool = False


def load_vocabulary(
    paths: Iterable[Path], may_be_empty: bool = False, assist: Assist | None = None
) -> Vocabulary:
    """From files, and folders read recursively. All files share their lists and rules."""
    paths = list(paths)
    vocabulary = read_vocabulary(map(read_yaml, intents_files(paths)), assist)
    if not vocabulary.blocks and not may_be_empty:
        raise no_commands(paths)
    return vocabulary


def no_commands(paths: Iterable[Path]) -> InputError:
    where = ", ".join(map(str, paths))
    return InputError(f"{where}: no commands; expected YAML with 'intents' and their sentences")


def intents_files(paths: Iterable[Path]) -> list[Path]:
    return list({file.resolve(): file for path in paths for file in _yaml_files(path)}.values())


def read_vocabulary(
    files: Iterable[Node], assist: Assist | None = None, without_takes: Collection[Path] = ()
) -> Vocabulary:
    reader = _Reader(assist.home if assist else Home(), without_takes)
    for root in files:
        reader.read_file(root)
    if assist:
        if stock := stock_english(assist.stock_sentences):
            reader.read_file(stock, is_stock=True)
        elif assist.stock_sentences:
            raise InputError.lacking("stock_sentences", "home-assistant")
        add_home_lists(reader.vocabulary)
    return reader.finish()


def _yaml_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path, *(_yaml_files(own) if (own := voice_folder(path)).is_dir() else [])]
    return sorted(
        file
        for file in path.rglob("*")
        if file.suffix.lower() in {".yaml", ".yml"}
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )


class _Reader:
    def __init__(self, home: Home, without_takes: Collection[Path]) -> None:
        self.vocabulary = Vocabulary(scope=Scope(home=home))
        self._without_takes = without_takes
        self._with_data: set[str] = set()
        self._intents: dict[str, Node] = {}
        self._groups: dict[str, Node] = {}
        self._risks: dict[str, Node] = {}

    def read_file(self, root: Node, is_stock: bool = False) -> None:
        """The stock file comes last, and yields to the user's."""
        vocabulary, entries = self.vocabulary, root.mapping(_FILE_KEYS)
        self._read_scope(entries, vocabulary.scope, is_stock)
        if skip_words := entries.get("skip_words"):
            vocabulary.skip_words += map(read_literal, skip_words.sequence())
        self._read_tables(entries)
        said: list[Template | Recording] = []
        for name, node in section(entries, "intents").items():
            blocks = self._read_intent(name, node, is_stock)
            (vocabulary.answers if name in ANSWERS else vocabulary.blocks).extend(blocks)
            said += (sentence for block in blocks for sentence in block.sentences)
        language = entries.get("language")
        if language and not re.match(r"(?i)en($|[-_])", language.text()):
            is_recorded = "intents" in entries and all(isinstance(s, Recording) for s in said)
            if not is_recorded:
                raise language.expected("'en' (in other languages, give commands as 'recordings')")

    def finish(self) -> Vocabulary:
        """The checks that need every file."""
        vocabulary, scope = self.vocabulary, self.vocabulary.scope
        for name, node in self._intents.items():
            if name not in self._with_data:
                raise node.error(f"expected the key 'data' for {name}, here or in another file")
        for name in ANSWERS:
            vocabulary.intents.pop(name, None)
        groups = {DEFAULT_GROUP, *filter(None, (i.group for i in vocabulary.intents.values()))}
        for name, node in self._groups.items():
            if name not in groups:
                raise node.error(f"no intent is in {name!r}; expected {one_of(name, groups)}")
        vocabulary.groups = dict.fromkeys(sorted(groups), True) | vocabulary.groups
        if self._risks:
            known = set(map(name_key, _slot_values(vocabulary)))
            vocabulary.notes += (
                f"{node.place}: the risk of {name!r} has no effect; no value or entity is called so"
                for name, node in self._risks.items()
                if name_key(name) not in known and not scope.home.named(name)
            )
        vocabulary.notes += unserved(vocabulary, stock=False)
        return vocabulary

    def _read_tables(self, entries: dict[str, Node]) -> None:
        vocabulary, risks = self.vocabulary, self.vocabulary.scope.risks
        for word, readings in section(entries, "pronunciations").items():
            if len(word.split()) != 1 or not written_key(word):
                raise readings.error(f"expected one word before the colon, found {word!r}")
            if not readings.sequence():
                raise readings.expected("a respelling, or phones between slashes")
            vocabulary.pronunciations.setdefault(written_key(word), []).extend(readings.sequence())
        for name, node in section(entries, "groups").items():
            self._groups[name] = node
            if vocabulary.groups.setdefault(name, node.flag()) != node.flag():
                raise node.error(f"expected the same for the group {name} in every file")
        for name, node in section(entries, "risks").items():
            self._risks[name] = node
            given = read_risk(node), risks.get(name_key(name), "low")
            risks[name_key(name)] = max(given, key=RISKS.index)
        for intent, node in section(section(entries, "responses"), "intents").items():
            for key, text in node.mapping().items():
                template = text.value()
                vocabulary.responses.setdefault((intent, key), str(template or ""))

    def _read_intent(self, name: str, node: Node, is_stock: bool) -> list[Block]:
        intent = self.vocabulary.intents.setdefault(name, Intent(name))
        self._intents.setdefault(name, node)
        options = node.mapping(("data", *_OPTIONS))
        data = options.pop("data", None)
        for key, option in options.items():
            if getattr(intent, key) not in (None, value := _OPTIONS[key](option)):
                raise option.error(f"expected the same {key} for {name} in every file")
            setattr(intent, key, value)
        if data is None:
            return []
        if not data.sequence():
            raise node.error("expected at least one entry with 'sentences' under 'data'")
        self._with_data.add(name)
        blocks = (self._read_block(entry, intent, is_stock) for entry in data.sequence())
        return [block for block in blocks if block.sentences]

    def _read_block(self, node: Node, intent: Intent, is_stock: bool) -> Block:
        entries, shared = node.mapping(_BLOCK_KEYS), self.vocabulary.scope
        scope = dataclasses.replace(
            shared, rules=shared.rules.new_child(), lists=shared.lists.new_child()
        )
        self._read_scope(entries, scope, is_stock)
        typed = entries["sentences"].sequence() if "sentences" in entries else []
        sentences: list[Template | Recording] = list(map(read_template, typed))
        if not is_stock:
            intent.typed += map(Node.text, typed)
        if "recordings" in entries:
            text = entries["text"].text() if "text" in entries else intent.name
            if recording := read_recording(entries["recordings"], text, self._without_takes):
                sentences.append(recording)
        elif "text" in entries:
            raise entries["text"].error("expected 'text' only beside 'recordings'")
        elif not sentences:
            raise node.error("expected at least one sentence under 'sentences', or 'recordings'")
        conditions = Conditions(
            read_values(entries, "requires_context"), read_values(entries, "excludes_context")
        )
        slots = dict.fromkeys(conditions.slots) | read_values(entries, "slots")
        response = str(entries["response"].value()) if "response" in entries else "default"
        return Block(intent, sentences, slots, scope, conditions, response, is_stock)

    def _read_scope(self, entries: dict[str, Node], scope: Scope, is_stock: bool) -> None:
        rules, lists = scope.rules.maps[0], scope.lists.maps[0]
        for name, node in section(entries, "expansion_rules").items():
            known = rules.setdefault(name, read_template(node))
            if known.source.text() != node.text() and not is_stock:
                raise node.error(f"expected one rule <{name}>; {known.source.place} has another")
        for name, node in section(entries, "lists").items():
            new, old = read_list(node, self._without_takes), lists.get(name)
            if isinstance(old, list) and isinstance(new, list):
                old += new
            elif lists.setdefault(name, new) != new and not is_stock:
                raise node.error(f"expected one list {{{name}}}; an earlier file has another")


def _slot_values(vocabulary: Vocabulary) -> Iterable[object]:
    for block in vocabulary.blocks:
        yield from block.slots.values()
    yield from (value.out for _, value in vocabulary.list_values())
