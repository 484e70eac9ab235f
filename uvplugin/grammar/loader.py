"""Reads and checks intents files: Home Assistant's sentence files, with a few more keys."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import cast

from hassil import parse_sentence
from hassil.expression import TextChunk
from hassil.parser import ParseError
from hassil.util import is_template

from uvplugin.errors import InputError
from uvplugin.grammar.intents import (
    RISKS,
    Block,
    Intent,
    ListValue,
    NumberRange,
    Recording,
    Risk,
    Scope,
    SlotList,
    Template,
    Vocabulary,
)
from uvplugin.grammar.recordings import read_recording, voice_folder
from uvplugin.grammar.spoken import written_key
from uvplugin.yamlfile import Node, read_yaml

MAX_RANGE_SIZE = 20_000
MAX_TEMPLATE_CHARS = 5_000

# After the keys that we use come Home Assistant's own that do not change what is heard or meant.
_FILE_KEYS = (
    *("language", "intents", "lists", "expansion_rules", "skip_words", "pronunciations"),
    *("responses", "settings"),
)
_BLOCK_KEYS = (
    *("sentences", "recordings", "text", "slots", "lists", "expansion_rules"),
    *("response", "metadata", "settings", "required_keywords"),
)
_VALUE_KEYS = ("in", "recordings", "out", "risk", "context", "metadata")
_RANGE_KEYS = ("from", "to", "step", "fractions", "multiplier", "type", "digits", "words")
_FRACTIONS = {"halves": (0, 5), "tenths": tuple(range(10))}


def load_vocabulary(paths: Iterable[Path], may_be_empty: bool = False) -> Vocabulary:
    """From files, and folders read recursively. All files share their lists and rules."""
    paths = list(paths)
    vocabulary = Vocabulary()
    files = {file.resolve(): file for path in paths for file in _yaml_files(path)}
    for file in files.values():
        _read_file(read_yaml(file), vocabulary)
    if not vocabulary.blocks and not may_be_empty:
        where = ", ".join(map(str, paths))
        raise InputError(f"{where}: no commands; expected YAML with 'intents' and their sentences")
    return vocabulary


def number_range(source: Node, start: int, stop: int, step: int) -> range:
    if start > stop or step < 1:
        raise source.error("expected a range from low to high, with a step of 1 or more")
    if (stop - start) // step >= MAX_RANGE_SIZE:
        raise source.error(f"expected at most {MAX_RANGE_SIZE:,} numbers in a range")
    return range(start, stop + 1, step)


def _yaml_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path, *(_yaml_files(own) if (own := voice_folder(path)).is_dir() else [])]
    return sorted(
        file
        for file in path.rglob("*")
        if file.suffix.lower() in {".yaml", ".yml"}
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )


def _read_file(root: Node, vocabulary: Vocabulary) -> None:
    entries = root.mapping(_FILE_KEYS)
    n_blocks = len(vocabulary.blocks)
    _read_scope(entries, vocabulary.scope)
    if skip_words := entries.get("skip_words"):
        vocabulary.skip_words += map(_literal, skip_words.sequence())
    for word, readings in _section(entries, "pronunciations").items():
        if len(word.split()) != 1 or not written_key(word):
            raise readings.error(f"expected one word before the colon, found {word!r}")
        if not readings.sequence():
            raise readings.expected("a respelling, or phones between slashes")
        vocabulary.pronunciations.setdefault(written_key(word), []).extend(readings.sequence())
    for name, node in _section(entries, "intents").items():
        intent = vocabulary.intents.setdefault(name, Intent(name))
        _read_options(node, intent)
        if not (blocks := node.required("data").sequence()):
            raise node.error("expected at least one entry with 'sentences' under 'data'")
        vocabulary.blocks += [_read_block(block, intent, vocabulary.scope) for block in blocks]
    if (language := entries.get("language")) and not re.match(r"(?i)en($|[-_])", language.text()):
        said = [sentence for block in vocabulary.blocks[n_blocks:] for sentence in block.sentences]
        if not said or not all(isinstance(sentence, Recording) for sentence in said):
            raise language.expected("'en' (in other languages, give commands as 'recordings')")


def _section(entries: dict[str, Node], key: str) -> dict[str, Node]:
    return entries[key].mapping() if key in entries else {}


def _read_options(node: Node, intent: Intent) -> None:
    for key, option in node.mapping(("data", "risk", "confirm", "urgent")).items():
        if key != "data":
            value = _risk(option) if key == "risk" else option.flag()
            if getattr(intent, key) not in (None, value):
                raise option.error(f"expected the same {key} for {intent.name} in every file")
            setattr(intent, key, value)


def _risk(node: Node) -> Risk:
    return cast(Risk, node.choice(RISKS))


def _read_block(node: Node, intent: Intent, shared: Scope) -> Block:
    entries = node.mapping(_BLOCK_KEYS)
    scope = Scope(shared.rules.new_child(), shared.lists.new_child())
    _read_scope(entries, scope)
    typed = entries["sentences"].sequence() if "sentences" in entries else []
    sentences: list[Template | Recording] = list(map(_template, typed))
    intent.typed += map(Node.text, typed)
    if "recordings" in entries:
        text = entries["text"].text() if "text" in entries else intent.name
        sentences.append(read_recording(entries["recordings"], text))
    elif "text" in entries:
        raise entries["text"].error("expected 'text' only beside 'recordings'")
    if not sentences:
        raise node.error("expected at least one sentence under 'sentences', or 'recordings'")
    slots = {name: value.value() for name, value in _section(entries, "slots").items()}
    return Block(intent, sentences, slots, scope)


def _read_scope(entries: dict[str, Node], scope: Scope) -> None:
    rules, lists = scope.rules.maps[0], scope.lists.maps[0]
    for name, node in _section(entries, "expansion_rules").items():
        known = rules.setdefault(name, _template(node))
        if known.source.text() != node.text():
            raise node.error(f"expected one rule <{name}>; {known.source.place} has another")
    for name, node in _section(entries, "lists").items():
        new, old = _slot_list(node), lists.get(name)
        if isinstance(old, list) and isinstance(new, list):
            old += new
        elif lists.setdefault(name, new) != new:
            raise node.error(f"expected one list {{{name}}}; an earlier file has another")


def _slot_list(node: Node) -> SlotList:
    entries = node.mapping(("values", "range"))
    if len(entries) != 1:
        raise node.error("expected either 'values' or 'range'")
    if "range" in entries:
        return _range(entries["range"])
    if not (values := entries["values"].sequence()):
        raise entries["values"].expected("at least one value")
    return [form for value in values for form in _value_forms(value)]


def _value_forms(node: Node) -> Iterator[ListValue]:
    """Typed, recorded or both."""
    entries = node.mapping(_VALUE_KEYS) if node.is_mapping else {"in": node}
    out = entries["out"].value() if "out" in entries else None
    risk = _risk(entries["risk"]) if "risk" in entries else None
    if "in" in entries or "recordings" not in entries:
        spoken = entries.get("in") or node.required("in")
        if is_template(spoken.text()):
            yield ListValue(_template(spoken), out, risk)
        else:
            out = spoken.value() if out is None else out
            yield ListValue(_literal(spoken), out, risk)
    if "recordings" in entries:
        if out is None:
            raise node.error("expected the key 'out' here, with the value that the takes stand for")
        yield ListValue(read_recording(entries["recordings"], str(out)), out, risk)


def _range(node: Node) -> NumberRange:
    entries = node.mapping(_RANGE_KEYS)
    step = entries["step"].integer() if "step" in entries else 1
    start, stop = node.required("from").integer(), node.required("to").integer()
    tenths = _FRACTIONS[entries["fractions"].choice(_FRACTIONS)] if "fractions" in entries else (0,)
    numbers = tuple(
        (10 * whole + tenth) / 10 if tenth else whole
        for whole in number_range(node, start, stop, step)
        for tenth in tenths
        if whole < stop or not tenth
    )
    if len(numbers) > MAX_RANGE_SIZE:
        raise node.error(f"expected at most {MAX_RANGE_SIZE:,} numbers, fractions included")
    multiplier = entries["multiplier"].number() if "multiplier" in entries else None
    return NumberRange(numbers, multiplier, node)


def _literal(node: Node) -> Template:
    return Template(TextChunk(node.text()), node)


def _template(node: Node) -> Template:
    if len(text := node.text()) > MAX_TEMPLATE_CHARS:
        raise node.error(f"expected at most {MAX_TEMPLATE_CHARS:,} characters in a template")
    try:
        return Template(parse_sentence(text).expression, node)
    except (ParseError, AssertionError, RecursionError) as error:  # hassil asserts on "()"
        wanted = "matching (), [], {} and <> that are not empty, with | and ; in separate groups"
        raise node.expected(wanted) from error
