"""Tells the English words for dangerous things from those for harmless things beside them."""

import functools
import itertools
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from uvplugin.grammar.home import Entity

WordSequence = tuple[str, ...]


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _nouns(words: str) -> frozenset[str]:
    return frozenset(word + ending for word in words.split() for ending in ("", "s"))


ENTRANCES = _nouns("door garage gate lock")
GUARDS = _nouns("lock deadbolt") | _set("security burglar intruder")
COVERINGS = _nouns("blind curtain shade shutter drape awning sheer venetian louvre louver")
OVENS = _nouns(
    "oven hob stove stovetop cooker cooktop burner hotplate grill broiler griddle aga rayburn"
)
DANGERS = ENTRANCES | GUARDS | OVENS
_FITTINGS = _nouns("light lamp fan heater bell chime speaker")
_OVEN_PARTS = _nouns(
    "light lighting lamp bulb led fan hood extractor vent timer clock alarm display lock extender"
)

UNLOCKING = _set("unlock unlocked unlatch unbolt disarm disarmed")
OPENING = _set("open raise lift release")
DISABLING = _set("off disable deactivate")
STOPPING = DISABLING | _set("stop cancel pause down")
STARTING = _set("on start preheat ignite")
HEATING = STARTING | _set(
    "turn switch set toggle activate enable run begin resume heat warm fire bake roast "
    "up raise increase boost"
)
VERBS = UNLOCKING | OPENING | STOPPING | HEATING
QUESTIONS = _set("is are was were did which what how")
MENTION_WORDS = QUESTIONS | _set("when has have does tell check show remind add play")

DETERMINERS = _set("the my our that this a an")
PREPOSITIONS = _set("in inside on of at by for to with over above under near behind called named")
CONJUNCTIONS = _set("and then or | [")  # in a template, a sign also begins another wording
ADVERBS = _set("on off up down now again please")

# Words that are read as one.
_COMPOUNDS = {
    ("hot", "plate"): "hotplate",
    ("hot", "plates"): "hotplates",
    ("cook", "top"): "cooktop",
    ("gas", "ring"): "burner",
    ("fan", "oven"): "oven",
    ("shutter", "door"): "door",
    ("pre", "heat"): "preheat",
    ("slow", "cooker"): "pot",
    ("rice", "cooker"): "pot",
}
# "Range" is a cooker after these, and not in "the temperature range".
_BEFORE_RANGE = DETERMINERS | _set("on gas electric induction kitchen start preheat")
_THINGS = DANGERS | COVERINGS | _FITTINGS | _OVEN_PARTS
_TELLING = _THINGS.union(VERBS, MENTION_WORDS, PREPOSITIONS, CONJUNCTIONS, *_COMPOUNDS, ["range"])


class Hazard(NamedTuple):
    nouns: frozenset[str]
    others: frozenset[str]  # harmless things that are named after it

    def named_in(self, words: Sequence[str]) -> bool:
        """Whether it is named for itself, unlike in "the door blind" or "the light in the oven"."""
        is_named = has_other = is_about_other = False
        for word in words:
            if word in CONJUNCTIONS | PREPOSITIONS:
                if is_named:
                    return True
                has_other = is_about_other = has_other and word in PREPOSITIONS
            elif word in self.others:
                is_named, has_other = False, True
            elif word in self.nouns:
                is_named = not is_about_other
            elif word in VERBS:
                has_other = is_about_other = False
        return is_named

    def is_called(self, names: Iterable[object]) -> bool:
        """The name of a device may also begin with its kind: "Light Garage"."""
        split = map(words_of, names)
        return any(self.named_in(words) and words[0] not in self.others for words in split)


ENTRANCE = Hazard(ENTRANCES, COVERINGS)
ENTRANCE_DEVICE = Hazard(ENTRANCES | GUARDS, COVERINGS | _FITTINGS)
OVEN = Hazard(OVENS, _OVEN_PARTS)

_HEATLESS = _set("light fan timer sensor binary_sensor media_player cover lock todo")


def is_covering(entity: Entity) -> bool:
    return entity.domain == "cover" and entity.device_class in COVERINGS


def is_oven(entity: Entity) -> bool:
    """Checks the id too, which outlasts a renaming. A script that turns an oven off is no oven."""
    names, others = entity.names, OVEN.others | STOPPING
    if not any(others.intersection(words_of(name)) for name in names):
        names += (entity.id.partition(".")[2],)
    running = (name for name in names if STOPPING.isdisjoint(words_of(name)))
    return entity.domain not in _HEATLESS and OVEN.is_called(running)


def is_dangerous(entity: Entity) -> bool:
    if entity.domain == "lock" or entity.device_class in ENTRANCES or is_oven(entity):
        return True
    return not is_covering(entity) and ENTRANCE_DEVICE.is_called(entity.names)


def is_telling(text: object) -> bool:
    """Whether any guess at a risk may depend on it."""
    return not _TELLING.isdisjoint(words_of(text))


def words_of(text: object) -> WordSequence:
    """Splits a sentence, a template, a slot's value or a name such as "TurnOn"."""
    return _split(("off", "on")[text] if isinstance(text, bool) else str(text))


def all_words(texts: Iterable[object]) -> set[str]:
    return set(itertools.chain.from_iterable(map(words_of, texts)))


@functools.lru_cache(maxsize=8192)
def _split(text: str) -> WordSequence:
    words: list[str] = []
    for word in map(str.lower, re.findall(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*|[|\[]", text)):
        if words and (words[-1], word) in _COMPOUNDS:
            words[-1] = _COMPOUNDS[words[-1], word]
        elif word == "range" and _BEFORE_RANGE.issuperset(words[-1:]):
            words.append("cooker")
        elif words == ["light"] and word in DETERMINERS | {"up", "it"}:
            words = ["ignite", word]
        else:
            words.append(word)
    return tuple(words)
