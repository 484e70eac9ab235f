"""Write a manifest of home commands in a synthetic voice that the model has never heard.

Its other clips are near misses: an unknown device or number, "don't", and half a command.
"""

import argparse
import json
import random
import re
import shutil
from pathlib import Path

import yaml

from training.synthesize import piper_voice, say

INTENTS = Path(__file__).with_suffix(".yaml")
STRANGERS = ["Floor Lamp", "Bed Fan", "Lamp 5", "Toaster", "Garden Lights", "Desk Heater"]


def filled(
    rng: random.Random, template: str, lists: dict[str, list[str]]
) -> tuple[str, dict[str, object]]:
    slots: dict[str, object] = {}

    def fill(match: re.Match[str]) -> str:
        name = match[1].rpartition(":")[2]
        slots[name] = rng.choice(lists[name]) if name in lists else rng.randrange(101)
        return str(slots[name])

    return re.sub(r"\{(.*?)\}", fill, template.replace("[the] ", rng.choice(["", "the "]))), slots


def near_miss(rng: random.Random, text: str, slots: dict[str, object]) -> str:
    slot, value = rng.choice(list(slots.items()))
    stranger = str(rng.randrange(110, 200)) if slot == "level" else rng.choice(STRANGERS)
    half = " ".join(text.split()[: len(text.split()) // 2])
    return rng.choice([text.replace(str(value), stranger)] * 2 + [f"don't {text}", half])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--clips", type=int, default=180)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    shutil.copy(INTENTS, args.out / "intents.yaml")
    document = yaml.safe_load(INTENTS.read_text())
    lists = {name: entry["values"] for name, entry in document["lists"].items()}
    rng, voice, rows = random.Random(0), piper_voice("cori"), ["file\tintent\tslots\ttext"]
    for index in range(args.clips):
        intent, entry = rng.choice(list(document["intents"].items()))
        text, slots = filled(rng, rng.choice(entry["data"][0]["sentences"]), lists)
        if index % 3 == 2:
            intent, text, slots = "", near_miss(rng, text, slots), {}
        say(voice, text, rng.uniform(0.9, 1.2), args.out / f"{index:03}.wav")
        rows.append(f"{index:03}.wav\t{intent}\t{json.dumps(slots)}\t{text}")
    (args.out / "manifest.tsv").write_text("\n".join(rows) + "\n")


if __name__ == "__main__":
    main()
