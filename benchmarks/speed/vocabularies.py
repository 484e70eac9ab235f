"""Made-up intents files: large ones, and ones past each limit."""

import random
from collections.abc import Iterator

import yaml

from training.spelling_words import split_dictionary

ROOMS = ("kitchen", "bedroom", "hall", "office", "garage", "porch", "attic", "nursery", "cellar")
THINGS = ("lamp", "light", "fan", "plug", "heater", "blind", "speaker", "TV", "sensor", "switch")


def intents(sentences: list[str], **sections: object) -> str:
    return yaml.safe_dump({"intents": {"Do": {"data": [{"sentences": sentences}]}}, **sections})


def with_names(count: int, seed: int) -> str:
    rng, words = (
        random.Random(count + seed),
        [word for word, _ in split_dictionary()[0] if word.isalpha()],
    )
    names: set[str] = set()
    while len(names) < count:
        room, thing = rng.choice(ROOMS), rng.choice(THINGS)
        numbered = f"{room} {thing} {rng.randrange(200)}"
        names.add(f"{room} {rng.choice(words)} {thing}" if rng.random() < 0.7 else numbered)
    lists = {"name": {"values": sorted(names)}, "state": {"values": ["on", "off"]}}
    return intents(["(turn|switch) {state} [the] {name}", "turn [the] {name} {state}"], lists=lists)


def past_limits() -> Iterator[tuple[str, str]]:
    yield "File size", "# long\n" * 300_000
    yield "Nesting", "[" * 1_000_000
    yield "Aliases", "a: &0 [a]\n" + "".join(f"a{n}: &{n + 1} [*{n}, *{n}]\n" for n in range(30))
    yield "Values", "lists: {x: {values: [" + "a, " * 600_000 + "]}}"
    yield "Permutation", intents([f"({';'.join('abcdefghijklmnop')})"])
    yield "Range", intents(["go {0..999999999:n}"])
    yield (
        "Rules",
        intents(
            ["<r0>"],
            expansion_rules={"r40": "go"} | {f"r{n}": f"<r{n + 1}> <r{n + 1}>" for n in range(40)},
        ),
    )
    yield "Lists", intents([" ".join(f"{{0..9999:n{n}}}" for n in range(200))])
    yield "Overlap", intents(["[a|b] " * 24 + "a" + " (a|b)" * 24])
