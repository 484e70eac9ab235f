"""Any word's phones: from the user, else the dictionary, else its spelling."""

import functools
import itertools
import re
from collections.abc import Mapping

from uvplugin.acoustic.phones import PHONE_IDS, PHONES, Pronunciation
from uvplugin.errors import InputError
from uvplugin.grammar.dictionary import Dictionary
from uvplugin.grammar.spelling import Speller
from uvplugin.grammar.spoken import (
    MAX_FORMS,
    Phrase,
    UnspeakableError,
    spoken_forms,
    written_key,
)
from uvplugin.yamlfile import Node, data_node

MAX_WORD_CHARS = 60
SUFFIX_S = "'s"  # what follows the slot in "{name}'s" or "{name}s"

_dictionary = functools.cache(Dictionary)
_speller = functools.cache(Speller)


class Lexicon:
    def __init__(self, overrides: Mapping[str, list[Node]]) -> None:
        self._overrides = overrides
        self._known = {SUFFIX_S: tuple(_phones(names) for names in ("Z", "S", "IH Z"))}
        self._known |= {
            word: tuple(dict.fromkeys(p for node in nodes for p in self._reading(node)))
            for word, nodes in overrides.items()
        }

    def spoken_forms(self, token: str, source: Node) -> list[Phrase]:
        return [(key,)] if (key := written_key(token)) in self._overrides else _forms(token, source)

    def can_say(self, text: str) -> bool:
        source = data_node("", text)
        try:
            forms = [form for token in text.split() for form in self.spoken_forms(token, source)]
        except InputError:
            return False
        return any(forms)

    def pronunciations(self, word: str) -> tuple[Pronunciation, ...]:
        """Of a word from ``spoken_forms``."""
        if word not in self._known:
            self._known[word] = _dictionary().lookup(word) or _guess(word)
        return self._known[word]

    def _reading(self, node: Node) -> list[Pronunciation]:
        text = node.text().strip()
        if "/" in text:
            names = re.sub(r"[/\d]", " ", text).upper()
            if not names.strip() or not set(names.split()) <= set(PHONES[1:]):
                raise node.expected(f"phones between slashes, from: {' '.join(PHONES[1:])}")
            return [_phones(names)]
        words = [word for token in text.split() for word in _forms(token, node)[0]]
        if not words:
            raise node.expected("a respelling, or phones between slashes")
        choices = itertools.product(*map(self.pronunciations, words))
        return [sum(parts, ()) for parts in itertools.islice(choices, MAX_FORMS)]


def _forms(token: str, source: Node) -> list[Phrase]:
    if len(token) > MAX_WORD_CHARS:
        raise source.error(f"expected at most {MAX_WORD_CHARS} characters in a word")
    try:
        return spoken_forms(token)
    except UnspeakableError as error:
        message = f"cannot say {token!r}; expected Latin letters or an entry in 'pronunciations'"
        raise source.error(message) from error


def _phones(names: str) -> Pronunciation:
    return tuple(PHONE_IDS[name] for name in names.split())


def _guess(word: str) -> tuple[Pronunciation, ...]:
    if re.search("[aeiouy]", word) and (guesses := _speller().guess(word)):
        return guesses
    # A letter's name is its last entry: "a" is first of all the article.
    names = [_dictionary().lookup(letter)[-1] for letter in word if letter != "'"]
    return (sum(names, ()),)
