"""Calls for help and their answers in Flite's voices, through each way of running uvplugin."""

import contextlib
import functools
import shutil
import time

import numpy as np
import pytest
import soundfile

from benchmarks import calls
from benchmarks.mixing import pcm, trimmed
from tests.helpers import ROOT, json_lines, lacking, uvplugin
from tests.hosts.test_ovos import Ovos
from tests.plugins.test_wyoming import Event, audio, exchange, resolve
from tests.support.programs import eventually, serve
from uvplugin import Recognizer
from uvplugin.dialogue import prompts
from uvplugin.dialogue.host_speech import HostSpeech
from uvplugin.dialogue.live_stream import LiveStream
from uvplugin.grammar.templates import sentences

VOICES = ["slt", "rms", "awb"]
FALLEN, CALL = "Help, I've fallen and my leg is broken.", "CallForHelp"
ANSWERS = [
    "Yes it is, please hurry.",
    "Of course it's urgent.",
    "Yes, send someone quickly.",
    "Oh, it hurts, it hurts so much.",
    "The committee will meet again on Thursday.",
]
PHRASES = [
    "I need an ambulance.",
    "I need a doctor.",
    "Call nine one one.",
    "Emergency!",
    "I fell down the stairs.",
    "I'm having a heart attack.",
    "I can't move.",
]
# What is said, with pauses in seconds, and what must be sent.
SCENES = [
    *(([FALLEN, 3, answer], [CALL]) for answer in ANSWERS),
    ([FALLEN, 3, "Turn on the lights."], [CALL, "LightsOn"]),
    (["Help.", 0.4, "My leg is broken.", 1, "I am on the floor in the kitchen."], [CALL]),
    *(([phrase], [CALL]) for phrase in PHRASES),
    (["Unlock the kitchen door."], []),
]
DOORS = """
intents: {Unlock: {data: {sentences: "unlock [the] {door} door"}}}
lists: {door: {values: [front, back, kitchen]}}
risks: {kitchen: low}
"""


@pytest.fixture(scope="module")
def intents(tmp_path_factory):
    folder = shutil.copytree(ROOT / "intents", tmp_path_factory.mktemp("spoken") / "intents")
    (folder / "doors.yaml").write_text(DOORS)
    return folder


@pytest.fixture(scope="module")
def flite():
    if not shutil.which("flite"):
        lacking("flite")

    @functools.cache
    def say(part, voice):
        if not isinstance(part, str):
            return np.zeros(int(16000 * part))
        return trimmed(calls.flite(part, voice), 50)

    return lambda parts, voice: np.concatenate([say(part, voice) for part in parts])


def recordings(parts):
    """As a host cuts them, at pauses of a second or more."""
    ends = [at for at, part in enumerate(parts) if not isinstance(part, str) and part >= 1]
    return [parts[start + 1 : end] for start, end in zip([-1, *ends], [*ends, None], strict=True)]


@pytest.mark.parametrize("voice", VOICES)
def test_through_listen(intents, flite, voice, tmp_path):
    scenes = [flite([1, *parts, 8], voice) for parts, _ in SCENES]
    soundfile.write(tmp_path / "in.wav", np.concatenate(scenes), 16000)
    done = uvplugin("listen", "--json", "--intents", intents, "--input", "in.wav", cwd=tmp_path)
    sent, ends_s = [[] for _ in SCENES], np.cumsum([len(scene) / 16000 for scene in scenes])
    for line in json_lines(done.stdout):
        sent[np.searchsorted(ends_s, line["start_s"])].append(line["intent"])
    assert sent == [wanted for _, wanted in SCENES]


def play(hear, sent, flite, voice):
    """Each of a host's recordings that holds a call may be a call of its own."""
    for parts, wanted in SCENES:
        n_before = len(sent())
        for recording in recordings(parts):
            hear(flite([1, *recording, 1.5], voice))
        time.sleep(0 if wanted else 3)
        with contextlib.suppress(AssertionError):
            eventually(lambda n=n_before, wanted=wanted: set(sent()[n:]) >= set(wanted), 20)
        time.sleep(0.3)
        assert sorted(set(sent()[n_before:])) == wanted, parts


@pytest.mark.parametrize("voice", VOICES)
def test_through_serve(intents, flite, voice, home, web):
    folder = home("answer_seconds: 1\nhosts: {webhook: HOOK}")
    shutil.rmtree(folder / "intents")
    shutil.copytree(intents, folder / "intents")

    def hear(samples):
        if text := exchange(service.port, *audio(pcm(samples)), Event("audio-stop")).data["text"]:
            resolve(service.port, text)

    with serve(folder) as service:
        play(hear, lambda: [body["intent"] for body in web.taken()], flite, voice)


@pytest.mark.parametrize("voice", VOICES)
def test_our_own_words_are_no_call_and_hide_none_that_follows(intents, flite, voice):
    recognizer, speech = Recognizer(intents), HostSpeech()
    texts = [text for name, text in vars(sentences).items() if name.isupper()]

    def has_call(text):
        live = LiveStream(recognizer, speech)
        return any(one.recognition.is_call for one in live.finish(flite([0.6, text, 1], voice)))

    assert [text for text in texts if has_call(text)] == []
    speech.expect("hall", prompts.CALLED)
    speech.expect("attic", advice := "If you are unwell please call an ambulance.")
    assert (has_call(advice), has_call(FALLEN), has_call("Help me!")) == (False, True, True)


def test_through_the_openvoiceos_plugins(loopback_only, intents, flite, tmp_path):
    with contextlib.ExitStack() as stack:
        ovos = Ovos(tmp_path, stack, is_continuous=True, intents=intents)
        ovos.start_assistant()
        for voice in VOICES:
            play(
                ovos.hear,
                lambda: [d["intent"] for d in ovos.seen("uvplugin.command")],
                flite,
                voice,
            )
