"""Write a manifest of home commands in a synthetic voice that the model has never heard.

Two clips in three are hard negatives, for ``benchmarks.negatives``.
"""

import argparse
import json
import random
import re
import shutil
from pathlib import Path

import numpy as np
import yaml

from benchmarks.negatives import rearranged
from benchmarks.sphinx import Parser
from training.synthesize import piper_voice, say

INTENTS = Path(__file__).with_suffix(".yaml")
STRANGERS = ["Floor Lamp", "Bed Fan", "Lamp 5", "Toaster", "Garden Lights", "Desk Heater"]
NEGATIONS = ["don't", "don't", "do not", "please don't"]
AROUND = ["I told him to {}", "why did you {}", "{} tomorrow", "{} when I get home", "she said {}"]
ONE_SIDED = {"start": "stop", "enable": "disable"}


def filled(
    rng: random.Random, template: str, lists: dict[str, list[str]]
) -> tuple[str, dict[str, object]]:
    slots: dict[str, object] = {}

    def fill(match: re.Match[str]) -> str:
        name = match[1].rpartition(":")[2]
        slots[name] = rng.choice(lists[name]) if name in lists else rng.randrange(101)
        return str(slots[name])

    return re.sub(r"\{(.*?)\}", fill, template.replace("[the] ", rng.choice(["", "the "]))), slots


def near_miss(rng: random.Random, text: str, slots: dict[str, object]) -> tuple[str, str]:
    """Its kind, and its words."""
    value = rng.choice(list(slots.values()))
    words = text.split()
    orders = rearranged(np.random.default_rng(rng.randrange(10**6)), words)
    near = {kind: " ".join(words[at] for at in places) for kind, places in orders.items()}
    near['After "don\'t"'] = f"{rng.choice(NEGATIONS)} {text}"
    near["Inside longer speech"] = rng.choice(AROUND).format(text)
    near["Unknown name"] = text.replace(str(value), rng.choice(STRANGERS))
    if "level" in slots:
        number = rng.choice([rng.randrange(101, 130), rng.randrange(130, 999)])
        return "Out of range", text.replace(f"to {slots['level']}", f"to {number}")
    if words[0] in ONE_SIDED:
        return "Opposite", " ".join([ONE_SIDED[words[0]], *words[1:]])
    return rng.choice(list(near.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--clips", type=int, default=300)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    shutil.copy(INTENTS, args.out / "intents.yaml")
    document = yaml.safe_load(INTENTS.read_text())
    lists = {name: entry["values"] for name, entry in document["lists"].items()}
    rng, voice, rows = random.Random(0), piper_voice("cori"), ["file\tintent\tslots\ttext\tkind"]
    parser_of_words = Parser([INTENTS])
    for index in range(args.clips):
        intent, entry = rng.choice(list(document["intents"].items()))
        text, slots = filled(rng, rng.choice(entry["data"][0]["sentences"]), lists)
        kind = ""
        if index % 3:
            intent, (kind, text), slots = "", near_miss(rng, text, slots), {}
            if parser_of_words(text.lower().split())[0]:  # reordered into another command
                continue
        say(voice, text, rng.uniform(0.9, 1.2), args.out / f"{index:03}.wav")
        rows.append(f"{index:03}.wav\t{intent}\t{json.dumps(slots)}\t{text}\t{kind}")
    (args.out / "manifest.tsv").write_text("\n".join(rows) + "\n")


if __name__ == "__main__":
    main()
