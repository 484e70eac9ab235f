"""Fixtures for tests that run the program, which a folder's conftest.py imports."""

import csv
import functools

import numpy as np
import pytest

from tests.helpers import speech_sets
from tests.support.servers import WebServer
from uvplugin import Recognizer
from uvplugin.audio.files import read_audio


@pytest.fixture(scope="session")
def real():
    """Real speech: the words or phrases of the sets one after another, or "chatter"."""
    data = speech_sets()

    @functools.cache
    def word(text):
        for folder in (data / "phrases", data / "short-words"):
            recognizer = Recognizer(folder / "intents.yaml")
            with (folder / "manifest.tsv").open() as file:
                rows = [row for row in csv.DictReader(file, delimiter="\t") if row["text"] == text]
            for row in rows:  # these tests are about the hosts, so the first clear one will do
                samples = read_audio(folder / row["file"])
                if (result := recognizer.recognize(samples)).confidence > 0.98 and result.accepted:
                    cut = samples[
                        max(int(16000 * result.start_s) - 800, 0) : int(16000 * result.end_s) + 800
                    ]
                    return 0.4 * cut / np.abs(cut).max()
        raise LookupError(text)

    def say(*texts):
        if texts == ("chatter",):
            clips = [read_audio(sorted((data / "chatter" / "audio").iterdir())[1])]
        else:
            clips = list(map(word, texts))
        samples = np.concatenate([np.zeros(24_000), *clips, np.zeros(32_000)])
        return samples + np.random.default_rng(0).normal(0, 3e-4, len(samples))

    return say


@pytest.fixture
def folder(tmp_path):
    """With a config, and intents for the clips in tests/speech."""
    (tmp_path / "intents").mkdir()
    (tmp_path / "intents" / "own.yaml").write_text("""
intents:
  Fan: {data: [{sentences: ["turn on the fan"]}]}
  Unlock: {data: [{sentences: ["unlock the {door} door"]}]}
  Help: {urgent: true, data: [{sentences: ["help me"]}]}
  Silence: {group: ringing, data: [{sentences: ["stop"]}]}
groups: {ringing: off}
lists: {door: {values: [front, back]}}
""")
    (tmp_path / "config.yaml").write_text("intents: intents\n")
    return tmp_path


@pytest.fixture
def web():
    with WebServer() as server:
        yield server


@pytest.fixture
def home(folder, web, monkeypatch):
    """Gives ``folder`` a call for help, and returns a function that writes its configuration.

    In that, HOOK is a webhook, and CONTACT and SECOND are people, all at ``web``.
    """
    monkeypatch.setenv("XDG_STATE_HOME", str(folder / "state"))
    (folder / "intents/calls.yaml").write_text("""
intents:
  Help: {call: true}
  CancelHelp: {data: {sentences: turn on the lights}}
  HelpArrived: {data: {sentences: hey computer}}
""")
    for name in ("contact", "second"):
        (folder / name).write_text(f"json://{web.address}/{name}\n")

    def configure(text):
        text = text.replace("HOOK", f"{{url: 'http://{web.address}/hook'}}")
        text = text.replace("CONTACT", "{file: contact}").replace("SECOND", "{file: second}")
        (folder / "config.yaml").write_text(f"intents: intents\narea: bedroom\n{text}\n")
        return folder

    return configure
