"""Isolated words, numbers and command-like phrases in synthetic voices, in the ``paired`` layout.

Read speech has few words said alone and few imperatives. These supply their rhythm.
"""

import argparse
import collections
import functools
import random
import subprocess
import wave
from pathlib import Path

from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig
from unicode_rbnf import RbnfEngine

from training import store

PIPER_VOICES = {
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "john": "en/en_US/john/medium/en_US-john-medium",
    "cori": "en/en_GB/cori/high/en_GB-cori-high",
}
FLITE_VOICES = ("slt", "rms", "awb", "kal16")
VERBS = """turn on, turn off, switch on, switch off, turn up, turn down, open, close, lock, unlock,
start, stop, pause, resume, cancel, play, mute, unmute, dim, brighten, raise, lower, activate,
run, is, what's, set, change, increase, decrease, skip, call, add, remove, don't, check, arm,
disarm"""
THINGS = """light, lights, lamp, fan, heater, thermostat, timer, alarm, volume, music, track,
blinds, curtains, door, window, garage, television, radio, speaker, vacuum, oven, kettle,
brightness, color, temperature, scene, kitchen, bedroom, living room, bathroom, hallway, office,
porch, ceiling, plug"""
UNITS = "percent, degrees, minutes, seconds, hours, o'clock"


@functools.cache
def piper_voice(name: str) -> PiperVoice:
    model, _ = (
        hf_hub_download("rhasspy/piper-voices", PIPER_VOICES[name] + suffix)
        for suffix in (".onnx", ".onnx.json")
    )
    return PiperVoice.load(model)


def say(voice: PiperVoice | str, text: str, stretch: float, path: Path) -> None:
    """With a Piper voice, or the name of a Flite voice."""
    if isinstance(voice, str):
        flite = ["flite", "-voice", voice, "--setf", f"duration_stretch={stretch}"]
        subprocess.run([*flite, "-t", text, "-o", path], check=True)
    else:
        with wave.open(str(path), "wb") as out:
            voice.synthesize_wav(f"{text}.", out, SynthesisConfig(length_scale=stretch))


def phrase(rng: random.Random, vocabulary: list[str], numbers: RbnfEngine) -> str:
    def pick(choices: str) -> str:
        return rng.choice(choices.split(",")).strip()

    if (kind := rng.random()) < 0.62:
        return rng.choice(vocabulary)
    number = numbers.format_number(rng.randrange(rng.choice([20, 101, 101, 1000]))).text
    if kind < 0.7:
        return number
    parts = [pick(VERBS), pick("the, , my"), rng.choice([pick(THINGS), rng.choice(vocabulary)])]
    endings = ["on", "off", pick(THINGS), f"{pick('to, for, by')} {number} {pick(UNITS)}"]
    return " ".join(filter(None, [*parts, *rng.sample(endings, rng.randint(0, 2))]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path, help="where to take common words from")
    parser.add_argument("out", type=Path)
    parser.add_argument("voice", choices=[*PIPER_VOICES, *FLITE_VOICES])
    parser.add_argument("n_clips", type=int)
    args = parser.parse_args()
    counts = collections.Counter(
        word.text for u in store.read(args.store) for word in u.words if 1 < len(word.phones) < 6
    )
    vocabulary = [word for word, _ in counts.most_common(2500)[30:] if word.isalpha()]
    voice = piper_voice(args.voice) if args.voice in PIPER_VOICES else args.voice
    rng, numbers = random.Random(args.voice), RbnfEngine.for_language("en")
    (folder := args.out / f"synthetic-{args.voice}").mkdir(parents=True, exist_ok=True)
    for index in range(args.n_clips):
        text = phrase(rng, vocabulary, numbers)
        say(voice, text, rng.uniform(0.85, 1.2), folder / f"{index:05}.wav")
        (folder / f"{index:05}.txt").write_text(text)


if __name__ == "__main__":
    main()
