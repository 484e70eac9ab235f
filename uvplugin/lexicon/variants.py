"""Derives the pronunciations that accents and quick speech make of a dictionary form."""

import functools
import re

from uvplugin.acoustic.phones import PHONE_IDS, PHONES, Pronunciation

# So that "ice" said for "iced" is understood, yet never ties with the word "ice".
VARIANT_LOG_WEIGHT = -2.0

_VOWEL = r"(?:[AEIOU]\w)"
# A pattern for the spelling, one for the phones between spaces, and what those become.
_RULES = [
    (re.compile(spelling), re.compile(phones), replacement)
    for spelling, phones, replacement in [
        ("", r" AO (?!R )", " AA "),  # caught as cot
        ("", rf"(?<=[AEIOU]\w) R (?!{_VOWEL})", " "),  # no R after a vowel
        ("", r" ER $", " AH "),
        ("(?<!n't)$", r" (S|F|K|P|N|L|Z) [TD] $", r" \1 "),  # next, sound; "can't" keeps its T
        ("", r" N (?:M |(?=[BP] ))", " M "),  # unmute, unplug
        ("^don't$", r" OW ", " AH "),
        ("alm", r" AA M ", " AA L M "),  # calm
    ]
]


@functools.lru_cache(maxsize=4096)
def variants(word: str, readings: tuple[Pronunciation, ...]) -> list[Pronunciation]:
    """Other ways to say ``readings``, each by one rule."""
    texts = [f" {' '.join(PHONES[phone] for phone in phones)} " for phones in readings]
    changed = (
        tuple(PHONE_IDS[name] for name in phones.sub(replacement, text).split())
        for spelling, phones, replacement in _RULES
        if spelling.search(word)
        for text in texts
    )
    return [one for one in dict.fromkeys(changed) if len(one) > 1 and one not in readings]
