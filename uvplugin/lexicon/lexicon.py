"""Gives any word's phones: from the user's overrides, else the dictionary, else G2P."""

import functools
import itertools
import re
from collections.abc import Iterable, Mapping

from uvplugin.acoustic.phones import PHONE_IDS, PHONES, Pronunciation
from uvplugin.errors import ErrorCollector
from uvplugin.lexicon import normalize
from uvplugin.lexicon.dictionary import Dictionary
from uvplugin.lexicon.g2p import G2P
from uvplugin.lexicon.normalize import MAX_FORMS, UnspeakableError, Wording, plain, written_key
from uvplugin.yaml_schema.node import Node

SUFFIX_S = "'s"  # what follows the slot in "{name}'s" or "{name}s"
_ENDINGS = dict.fromkeys(("P", "T", "K", "F", "TH"), "S") | dict.fromkeys(
    ("S", "Z", "SH", "ZH", "CH", "JH"), "IH Z"
)

_dictionary = functools.cache(Dictionary)
_g2p = functools.cache(G2P)


class Lexicon:
    def __init__(
        self, overrides: Mapping[str, list[Node]], errors: ErrorCollector | None = None
    ) -> None:
        """Raises InputError for unusable overrides, unless ``errors`` is there to note them."""
        self._overrides = overrides
        self._known = {SUFFIX_S: tuple(_phones(names) for names in ("Z", "S", "IH Z"))}
        given: dict[str, dict[Pronunciation, None]] = {word: {} for word in overrides}
        noted = ErrorCollector() if errors is None else errors
        for word, nodes in overrides.items():
            for node in nodes:
                with noted.collecting():
                    given[word] |= dict.fromkeys(self._reading(node))
        if errors is None:
            noted.raise_if_any()
        # "Büro" also serves in "Büro-Lampe", whose words have lost their accents.
        self._given = {plain(word): tuple(readings) for word, readings in given.items()}
        self._given |= {word: tuple(readings) for word, readings in given.items()}
        self._known |= self._given

    def spoken_forms(self, token: str, source: Node) -> list[Wording]:
        try:
            return self._forms(token)
        except UnspeakableError as error:
            raise source.error(str(error)) from error

    def problems(self, text: str) -> list[str]:
        """Returns a message for each word that cannot be said."""
        found = []
        for token in text.split():
            try:
                self._forms(token)
            except UnspeakableError as error:
                found.append(str(error))
        return found

    def can_say(self, text: str) -> bool:
        """Whether every word can be said, and there is at least one."""
        return not self.problems(text) and any(any(self._forms(t)) for t in text.split())

    def is_guessed(self, word: str) -> bool:
        return word not in self._given and word != SUFFIX_S and not _from_dictionary(word)

    def pronunciations(self, word: str) -> tuple[Pronunciation, ...]:
        """Looks up a word that ``spoken_forms`` gave."""
        if word not in self._known:
            self._known[word] = _from_dictionary(word) or _guess(word)
        return self._known[word]

    def phones(self, words: Iterable[str]) -> list[int]:
        """Concatenates the main pronunciation of each word."""
        return [phone for word in words for phone in self.pronunciations(word)[0]]

    def _forms(self, token: str) -> list[Wording]:
        key = written_key(token)
        return [(key,)] if key in self._overrides else normalize.spoken_forms(token)

    def _reading(self, node: Node) -> list[Pronunciation]:
        text = node.text().strip()
        if "/" in text:
            names = re.sub(r"[/\d]", " ", text).upper()
            if not names.strip() or not set(names.split()) <= set(PHONES[1:]):
                raise node.expected(f"phones between slashes, from: {' '.join(PHONES[1:])}")
            return [_phones(names)]
        try:
            words = [word for token in text.split() for word in normalize.spoken_forms(token)[0]]
        except UnspeakableError:
            words = []
        if not words:
            raise node.expected("a respelling, or phones between slashes")
        choices = itertools.product(*map(self.pronunciations, words))
        return [sum(parts, ()) for parts in itertools.islice(choices, MAX_FORMS)]


@functools.lru_cache(maxsize=8192)
def _from_dictionary(word: str) -> tuple[Pronunciation, ...]:
    """A possessive that the dictionary lacks is made from its stem."""
    if (found := _dictionary().lookup(word)) or not word.endswith(SUFFIX_S):
        return found
    return tuple(
        stem + _phones(_ENDINGS.get(PHONES[stem[-1]], "Z"))
        for stem in _dictionary().lookup(word.removesuffix(SUFFIX_S))
    )


def _phones(names: str) -> Pronunciation:
    return tuple(PHONE_IDS[name] for name in names.split())


@functools.lru_cache(maxsize=8192)
def _guess(word: str) -> tuple[Pronunciation, ...]:
    if re.search("[aeiouy]", word) and (guesses := _g2p().guess(word)):
        return guesses
    # A letter's name is its last entry: "a" is first of all the article.
    names = [_dictionary().lookup(letter)[-1] for letter in word if letter != "'"]
    return (sum(names, ()),)
