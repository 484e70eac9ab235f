"""Normalises written words and numbers into the sequences of plain words that say them."""

import functools
import itertools
import re
import unicodedata
from decimal import Decimal

from unicode_rbnf import FormatPurpose, RbnfEngine

Wording = tuple[str, ...]

MAX_FORMS = 64
MAX_WORD_CHARS = 60
_SYMBOLS: dict[str, list[Wording]] = {
    "%": [("percent",)],
    "&": [("and",)],
    "+": [("plus",)],
    "@": [("at",)],
    "°": [("degrees",)],
    "#": [("number",), ()],
    "=": [("equals",)],
    "\u00d7": [("by",), ("times",)],
}
_MONEY = {"$": "dollar", "£": "pound", "€": "euro"}
_PARTS: dict[str, list[Wording]] = {
    "5": [("a", "half")],
    "25": [("a", "quarter")],
    "75": [("three", "quarters")],
}
_FRACTIONS = {"1/2": ("half",), "1/4": ("quarter",), "3/4": ("three", "quarters")}
_ROMAN = {"II": 2, "III": 3, "IV": 4, "VI": 6, "VII": 7, "VIII": 8}
_PIECES = re.compile(
    r"(?P<ordinal>\d{1,9})(?i:st|nd|rd|th)\b"
    r"|(?P<fraction>^(?:1/2|1/4|3/4)(?![\d/]))"
    r"|(?P<time>\d\d?:00)(?![\d:])"
    r"|(?P<money>[$£€]\d{1,9}(?![\d.,]\d))"
    r"|(?P<number>(?:^-)?(?:\d+(?:,\d{3}(?!\d))*(?:\.\d+)?|^\.\d+))"
    r"|(?P<letters>[A-Z]{2,}(?![a-z])(?:'[a-zA-Z]+)?|[A-Za-z][a-z]*(?:'[a-zA-Z]+)*)"
    r"|(?P<symbol>[%&+@°#=\u00d7])"
    r"|(?P<foreign>[^\W_])"
)
# These characters do not decompose into a Latin letter and an accent. The last two are dropped.
_LATIN: dict[int, int | str | None] = {
    **str.maketrans({"ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "ð": "th", "þ": "th", "Þ": "Th"}),
    **str.maketrans({"½": ".5", "¼": ".25", "¾": ".75"}),
    **str.maketrans("øØłŁđĐ\u0131\u2019\u2212", "oOlLdDi'-", "™\u2139"),
}


class UnspeakableError(ValueError):
    pass


@functools.lru_cache(maxsize=8192)
def written_key(token: str) -> str:
    """What ``pronunciations`` is looked up by: no case, and no punctuation at the ends."""
    token = unicodedata.normalize("NFC", token).lower().replace("\u2019", "'")
    return re.sub(r"^\W+|\W+$", "", token) or token.replace("\ufe0f", "")


def plain(token: str) -> str:
    """Removes accents."""
    letters = unicodedata.normalize("NFKD", token.translate(_LATIN))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def unsaid(token: str) -> str:
    """The emoji and other signs that ``spoken_forms`` passes over, punctuation apart."""
    rest = _PIECES.sub("", plain(token))
    return "".join(sign for sign in rest if unicodedata.category(sign) in {"So", "Sc"})


@functools.lru_cache(maxsize=8192)
def spoken_forms(token: str) -> list[Wording]:
    """Returns the ways to say one token. Punctuation alone is said as nothing."""
    if len(token) > MAX_WORD_CHARS:
        raise UnspeakableError(f"expected at most {MAX_WORD_CHARS} characters in a word")
    pieces = list(_PIECES.finditer(plain(token)))
    if any(piece.lastgroup == "foreign" for piece in pieces):
        cures = "English in Latin letters, an entry in 'pronunciations', or 'recordings'"
        raise UnspeakableError(f"cannot say {token!r}; expected {cures} instead of a sentence")
    choices = list(map(_piece_forms, pieces))
    return [sum(parts, ()) for parts in itertools.islice(itertools.product(*choices), MAX_FORMS)]


def number_forms(number: float) -> list[Wording]:
    """Says a quantity: 105 is also "a hundred and five", and 1500 also "fifteen hundred"."""
    if number < 0:
        return [(sign, *form) for sign in ("minus", "negative") for form in number_forms(-number)]
    if number != int(number):
        return _decimal_forms(int(number), f"{Decimal(str(number)):f}".partition(".")[2])
    forms = [_words(int(number))]
    hundreds, rest = divmod(int(number), 100)
    if 10 < hundreds < 100 and hundreds % 10:
        forms.append((*_words(hundreds), "hundred", *(_words(rest) if rest else ())))
    if hundreds and rest:
        n_last = len(_words(rest))
        forms += [(*form[:-n_last], "and", *form[-n_last:]) for form in forms]
    return forms + [("a", *form[1:]) for form in forms if hundreds and form[0] == "one"]


def ordinal_forms(number: float) -> list[Wording]:
    """Returns no forms for a number that is negative or not whole."""
    if number < 0 or number != int(number):
        return []
    last = _words(int(number), FormatPurpose.ORDINAL)[-1]
    return [(*form[:-1], last) for form in number_forms(number)]


def _piece_forms(piece: re.Match[str]) -> list[Wording]:
    text = piece[0]
    match piece.lastgroup:
        case "ordinal":
            return ordinal_forms(int(piece["ordinal"]))
        case "fraction":
            return [_FRACTIONS[text]]
        case "time":
            hour = _words(int(text[:-3]))
            return [(*hour, "o'clock"), hour, (*hour, "hundred")]
        case "money":
            unit = _MONEY[text[0]] + "s" * (int(text[1:]) != 1)
            return [(*form, unit) for form in number_forms(int(text[1:]))]
        case "number":
            return _digits_forms(text.replace(",", ""))
        case "symbol":
            return _SYMBOLS[text]
    may_be_initials = text.isupper() and text.isalpha() and 1 < len(text) <= 4
    numeral = [_words(_ROMAN[text])] if text in _ROMAN else []
    return [*numeral, (text.lower(),), *([tuple(text.lower())] if may_be_initials else [])]


def _digits_forms(digits: str) -> list[Wording]:
    """Digits in a name may be a quantity or a label: "room 101" is also "one oh one"."""
    if digits[0] == "-":
        return [("minus", *form) for form in _digits_forms(digits[1:])]
    whole, _, decimals = digits.partition(".")
    if len(whole) > 9 or (len(whole) > 1 and whole[0] == "0"):
        return _one_by_one(whole + decimals)
    if decimals:
        return _decimal_forms(int(whole or 0), decimals)
    forms = number_forms(int(whole))
    if len(whole) in (3, 4) and whole[-2] != "0":
        forms.append(_words(int(whole[:-2])) + _words(int(whole[-2:])))
    return forms + (_one_by_one(whole) if len(whole) > 2 else [])


def _decimal_forms(whole: int, decimals: str) -> list[Wording]:
    endings = [("point", *form) for form in _one_by_one(decimals)]
    forms = [start + ending for start in number_forms(whole) for ending in endings]
    parts = _PARTS.get(decimals, [])
    if whole:
        return forms + [(*start, "and", *part) for start in number_forms(whole) for part in parts]
    return forms + endings + parts + [part[1:] for part in parts if part[0] == "a"]


def _one_by_one(digits: str) -> list[Wording]:
    words = tuple(_words(int(digit))[0] for digit in digits)
    return list(dict.fromkeys([words, tuple("oh" if word == "zero" else word for word in words)]))


@functools.cache
def _english() -> RbnfEngine:
    return RbnfEngine.for_language("en")


@functools.lru_cache(maxsize=2048)
def _words(number: int, purpose: FormatPurpose = FormatPurpose.CARDINAL) -> Wording:
    return tuple(re.findall("[a-z]+", _english().format_number(number, purpose).text))
