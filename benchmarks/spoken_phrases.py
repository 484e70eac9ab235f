"""Recorded sentences, and recorded names in fluent sentences, in a voice that was never heard.

The real set has single words only. This voice is synthetic, but no two takes are the same.
"""

import argparse
import collections
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from benchmarks.report import print_table
from training.synthesize import piper_voice, say
from uvplugin import Recognizer

# Each enrolled sentence, and one that differs from it in a word.
SENTENCES = {
    "turn on the light": "turn off the light",
    "lock the back door": "unlock the back door",
    "make it warmer in here": "make it cooler in here",
    "call my daughter": "call my doctor",
    "put the radio on in the kitchen": "put the radio on in the bedroom",
    "set the timer for fifteen minutes": "set the timer for fifty minutes",
    "raise the head of the bed": "raise the foot of the bed",
    "switch the big fan off": "switch the big fan on",
}
NAMES = ["Ngozi", "Siobhan", "Wojciech", "Xiaoming", "Anneliese", "Tadeusz", "Oluwaseun", "Bryn"]
STRANGERS = ["Nkechi", "Sinead", "Wiktor", "Xiulan", "Annabel", "Thaddeus", "Olivia", "Brian"]
CARRIERS = ["call {name}", "turn on the {name} lamp", "tell {name} that dinner is ready"]
N_TAKES = 3
HELP = "I need the nurse"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the clips, which are made once")
    work = parser.parse_args().work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    voice, rng = piper_voice("cori"), np.random.default_rng(0)

    def clips(text: str, first: int, count: int) -> Iterator[str]:
        for path in (work / f"{text} {number}.wav" for number in range(first, first + count)):
            if not path.exists():
                say(voice, text, rng.uniform(0.9, 1.2), path)
            yield str(path)

    def takes(text: str) -> dict[str, Any]:
        return {"recordings": list(clips(text, 0, N_TAKES))}

    intents: dict[str, Any] = {
        text: {"confirm": False, "data": [takes(text)]} for text in SENTENCES
    }
    intents["Help"] = {"urgent": True, "data": [takes(HELP)]}
    intents["Name"] = {"data": [{"sentences": CARRIERS}]}
    lists = {"name": {"values": [takes(name) | {"out": name} for name in NAMES]}}
    content = {"intents": intents, "lists": lists, "skip_words": ["please"]}
    (work / "intents.yaml").write_text(yaml.safe_dump(content))
    recognizer = Recognizer(work / "intents.yaml")

    def row(
        title: str, cases: dict[str, tuple[str | None, dict[str, str]]], count: int
    ) -> list[object]:
        seen: collections.Counter[str] = collections.Counter()
        for text, truth in cases.items():
            for result in map(recognizer.recognize, clips(text, N_TAKES, count)):
                is_wrong = result.accepted and (result.intent, result.slots) != truth
                seen["wrong" if is_wrong else result.decision] += 1
        return [title, *(seen[outcome] for outcome in ("accept", "wrong", "ask", "reject"))]

    none: tuple[None, dict[str, str]] = (None, {})
    named = {c.format(name=n): ("Name", {"name": n}) for c in CARRIERS for n in NAMES}
    among = [f"oh dear, {HELP}, come quickly", f"is anyone there, {HELP}", f"{HELP} right now"]
    rows = [
        row("An enrolled sentence", {text: (text, {}) for text in SENTENCES}, 4),
        row('With "please"', {f"{text} please": (text, {}) for text in SENTENCES}, 2),
        row("With one word changed", dict.fromkeys(SENTENCES.values(), none), 4),
        row('After "don\'t"', {f"don't {text}": none for text in SENTENCES}, 2),
        row("A recorded name in a typed sentence", dict(named), 2),
        row("Another name there", {c.format(name=n): none for c in CARRIERS for n in STRANGERS}, 2),
        row("An urgent phrase, twice", {f"{HELP}, {HELP}": ("Help", {})}, 8),
        row("The same among other words", dict.fromkeys(among, ("Help", {})), 4),
    ]
    print_table(["Said", "Rightly accepted", "Wrongly accepted", "Asked", "Rejected"], rows)


if __name__ == "__main__":
    main()
