"""Starter commands in synthetic voices: with fillers, as questions or reports, and with a pause.

The sentences are model-written. Each is played as a live stream.
"""

import argparse
import collections
import hashlib
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.calls import FLITE_VOICES, ROOT, flite
from benchmarks.mixing import hiss, trimmed
from benchmarks.report import print_table
from uvplugin import Recognizer
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.files import read_audio
from uvplugin.util.storage import wav_bytes

# The intent, the verb, its past tense, and the rest.
COMMANDS = [
    ("LightsOn", "turn", "turned", "on the lights"),
    ("LightsOn", "switch", "switched", "the bedroom light on"),
    ("LightsOff", "turn", "turned", "the lights off"),
    ("LightsOff", "switch", "switched", "off the kitchen lights"),
    ("AllLightsOff", "turn", "turned", "off all the lights"),
    ("SetBrightness", "set", "set", "the lights to sixty percent"),
    ("Brighten", "brighten", "brightened", "the hall light"),
    ("Dim", "dim", "dimmed", "the lights"),
    ("SetColor", "make", "made", "the lights green"),
    ("Play", "play", "played", "some music"),
    ("Play", "unpause", "unpaused", "the music"),
    ("Pause", "pause", "paused", "the music"),
    ("Pause", "pause", "paused", "the movie"),
    ("StopPlaying", "stop", "stopped", "the radio"),
    ("NextTrack", "skip", "skipped", "this song"),
    ("VolumeUp", "turn", "turned", "up the volume"),
    ("VolumeDown", "lower", "lowered", "the volume"),
    ("Mute", "mute", "muted", "the radio"),
    ("Mute", "mute", "muted", "the sound"),
    ("Unmute", "unmute", "unmuted", "the television"),
    ("Unmute", "unmute", "unmuted", "the sound"),
    ("PlayerOn", "turn", "turned", "on the radio"),
    ("PlayerOff", "turn", "turned", "the television off"),
    ("StartTimer", "set", "set", "a timer for ten minutes"),
    ("CancelTimer", "cancel", "cancelled", "the timer"),
]
WORDINGS = {
    "Filler": [
        *("Um, {now}.", "Uh, {now}.", "And {now}.", "Then {now}.", "Okay, {now}."),
        *("And then {now}.", "Now {now}.", "{now}, thanks.", "Okay, um, {now}, thanks."),
    ],
    "Question": [
        *("Did you {now}?", "Did I {now}?", "Should I {now}?", "Did she {now}?"),
        *("Have you {past}?", "Who {past}?", "Why did you {now}?", "Do you {now}?"),
    ],
    "Report": [
        *("I {past}.", "I've {past}.", "We {past}.", "He {past}.", "You {past}."),
        *("They {past}.", "I just {past}.", "I'll {now}."),
    ],
    "Pause": ["{now}|in ten minutes.", "{now}|no, wait.", "{now}|when I leave."],
}
N_EACH = {"Filler": 4, "Question": 3, "Report": 3, "Pause": 1}
PAUSES_S = (0.2, 0.3, 0.4, 0.5)


class Line(NamedTuple):
    kind: str
    text: str
    intent: str | None = None
    pause_s: float = 0.0


def lines() -> Iterator[Line]:
    rng = random.Random(0)
    for intent, verb, past, rest in COMMANDS:
        yield Line("Plain", f"{verb} {rest}.", intent)
        for kind, wordings in WORDINGS.items():
            for wording in rng.sample(wordings, N_EACH[kind]):
                text = wording.format(now=f"{verb} {rest}", past=f"{past} {rest}")
                yield Line(kind, text, intent if kind == "Filler" else None, rng.choice(PAUSES_S))


def said(text: str, voice: str, folder: Path) -> Samples:
    """Each is synthesised once, and kept in the folder."""
    path = folder / f"{voice}-{hashlib.sha256(text.encode()).hexdigest()[:12]}.wav"
    if not path.exists() and voice in FLITE_VOICES:
        path.write_bytes(wav_bytes(flite(text, voice)))
    elif not path.exists():
        from training.synthesize import piper_voice, say

        say(piper_voice(voice), text.rstrip("."), 1.0, path)
    return trimmed(read_audio(path), 40)


def outcome(recognizer: Recognizer, line: Line, voice: str, folder: Path) -> str:
    parts = [said(part, voice, folder) for part in line.text.split("|")]
    gaps = (np.pad(part, (round(line.pause_s * SAMPLE_RATE), 0)) for part in parts[1:])
    samples = np.pad(np.concatenate([parts[0], *gaps]), (SAMPLE_RATE, 2 * SAMPLE_RATE))
    results = list(recognizer.listen([samples + hiss(np.random.default_rng(0), len(samples))]))
    if accepted := [result.intent for result in results if result.accepted]:
        return "right" if accepted == [line.intent] else "wrong"
    return "ask" if any(result.decision == "ask" for result in results) else "reject"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the synthesised audio is kept")
    parser.add_argument("--voices", nargs="+", default=FLITE_VOICES, help="Flite's or Piper's")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    recognizer = Recognizer(ROOT / "intents")
    counts: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for line in lines():
        counts[line.kind].update(outcome(recognizer, line, one, args.folder) for one in args.voices)
    names = ("right", "wrong", "ask", "reject")
    print_table(
        ["Sentence", "Clips", "Right", "Wrong action", "Asked about", "Rejected"],
        ([kind, found.total(), *(found[name] for name in names)] for kind, found in counts.items()),
    )


if __name__ == "__main__":
    main()
