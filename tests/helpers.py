"""Ideal phone scores for a text, so that grammars and decisions can be tested without sound."""

import importlib.util
import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
import yaml

from benchmarks.mixing import levelled, pcm, trimmed
from uvplugin.acoustic.scores import AcousticScores
from uvplugin.acoustic.synthetic import ideal_phone_scores
from uvplugin.audio.files import read_audio
from uvplugin.decode.nbest import decode_nbest
from uvplugin.grammar.compiler import compile_grammar
from uvplugin.grammar.loader import load_intents
from uvplugin.lexicon.lexicon import Lexicon

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples" / "kitchen-lights.flac"
EXAMPLE_COMMAND = ("SetBrightness", {"area": "kitchen", "brightness": 40})


def ideal_scores(text):
    return ideal_phone_scores(Lexicon({}).phones(text.split()))


def recognition_of(recognizer, text):
    return recognizer.engine.recognize(AcousticScores(ideal_scores(text)))


def write_intents(folder, sentences=None, name="intents.yaml", **sections):
    """``sentences`` makes the one intent Do; anything else is a section of the file."""
    if sentences is not None:
        sections["intents"] = {"Do": {"data": [{"sentences": sentences}]}}
    (path := folder / name).write_text(yaml.safe_dump({"language": "en", **sections}))
    return path


def reader(path):
    """A function from a text to its (intent, slots), or None if it is not in the grammar."""
    grammar = compile_grammar(load_intents([path]))

    def read(text):
        ranked = decode_nbest(grammar, ideal_scores(text)).hypotheses
        if not ranked or ranked[0].path.score < -1:
            return None
        command = ranked[0].command
        return command.intent.name, command.slots

    read.grammar = grammar
    return read


def uvplugin(*args, cwd, **options):
    """The program, in a process of its own."""
    command = [sys.executable, "-m", "uvplugin", *map(str, args)]
    return subprocess.run(command, cwd=cwd, capture_output=True, timeout=300, **options)


def json_lines(output):
    return [json.loads(line) for line in output.splitlines()]


def lacking(what):
    """CI must run everything, so there a missing prerequisite is a failure."""
    if os.environ.get("UVPLUGIN_REQUIRE_ALL"):
        pytest.fail(f"needs {what}")
    pytest.skip(f"needs {what}")


def speech_sets():
    folder = Path(os.environ.get("UVPLUGIN_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        lacking(f"the speech sets in {folder}")
    return folder


def spoken(text):
    """In the synthetic voice of the example, between pauses."""
    name = text.replace(" ", "-").replace("'", "")
    return np.pad(read_audio(ROOT / "tests" / "speech" / f"{name}.opus"), (8000, 28_000))


def talk(seconds):
    """Speech in no language that never pauses, 12 dB below ``levelled`` speech."""
    sentence = trimmed(spoken("what a lovely morning it is for a walk"), 20)[::-1]
    return np.resize(levelled(sentence, 12), int(16000 * seconds))


def over(background, speech, at_s):
    mix, start = background.copy(), int(16000 * at_s)
    mix[start:][: len(speech := levelled(trimmed(speech)))] += speech
    return mix


def documented(page, language, number=0):
    """A code block of the manual."""
    text = (ROOT / "docs" / page).read_text()
    return textwrap.dedent(re.findall(f"(?s)```{language}\n(.*?) *```", text)[number])


def virtual_microphone(folder, samples):
    """The environment in which ALSA's only input plays these samples, then silence."""
    if sys.platform != "linux" or not importlib.util.find_spec("pyaudio"):
        lacking("PyAudio on Linux")
    (raw := folder / "in.raw").write_bytes(pcm(samples) + bytes(200_000))
    (config := folder / "alsa.conf").write_text(
        'pcm.!default { type file; slave.pcm { type null }; file "/dev/null"; '
        f'infile "{raw}"; format "raw" }}'
    )
    return os.environ | {"ALSA_CONFIG_PATH": str(config)}


def flipping(path):
    """Yields with each bit of the file flipped in turn."""
    data = path.read_bytes()
    for bit in range(8 * len(data)):
        flipped = bytearray(data)
        flipped[bit // 8] ^= 1 << bit % 8
        path.write_bytes(flipped)
        yield
