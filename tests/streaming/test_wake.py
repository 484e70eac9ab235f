"""With a wake phrase set, commands count only after it."""

import numpy as np
import pytest
import soundfile

from benchmarks.mixing import trimmed
from tests.helpers import json_lines, over, spoken, talk, uvplugin, write_intents
from tests.voices import SECOND, again, write_takes
from uvplugin import InputError, Recognizer, Settings

WAKE, FAN, BOTH = map(spoken, ["hey computer", "turn on the fan", "hey computer turn on the fan"])
INTENTS = {
    "Fan": {"data": [{"sentences": ["turn on the fan"]}]},
    "Help": {"urgent": True, "data": [{"sentences": ["help me"]}]},
    "Unlock": {"data": [{"sentences": ["unlock the front door"]}]},
}


def waking(folder, wake):
    return Recognizer(write_intents(folder, intents=INTENTS), settings=Settings(wake=wake))


@pytest.fixture(scope="module")
def recognizer(tmp_path_factory):
    return waking(tmp_path_factory.mktemp("wake"), ["(hey|okay) computer"])


def intents(recognizer, *blocks):
    return [result.intent for result in recognizer.listen(blocks) if result.accepted]


@pytest.mark.parametrize(
    ("blocks", "expected"),
    [
        ([FAN], []),
        ([WAKE], []),
        ([BOTH], ["Fan"]),
        ([WAKE, FAN], ["Fan"]),
        ([WAKE, np.zeros(5 * 16000), FAN], []),
        ([BOTH, FAN], ["Fan"]),
        ([BOTH, BOTH], ["Fan", "Fan"]),
        ([WAKE, spoken("don't turn on the fan")], []),
        ([4 * talk(3), trimmed(BOTH), np.zeros(16000)], ["Fan"]),
        ([over(talk(20), BOTH, 14.3)], ["Fan"]),
        ([spoken("help me")], ["Help"]),
    ],
    ids=[
        *("asleep", "no command", "one breath", "after a pause", "too late", "one command each"),
        *("twice", "negated", "straight after talk", "over talk", "urgent"),
    ],
)
def test_a_command_needs_the_wake_phrase(recognizer, blocks, expected):
    assert intents(recognizer, *blocks) == expected


def test_a_recorded_wake_phrase(tmp_path):
    recognizer = waking(tmp_path, [{"recordings": write_takes(tmp_path, "wake", SECOND)}])
    assert intents(recognizer, FAN, WAKE, FAN) == []
    assert intents(recognizer, again(SECOND, 4), FAN) == ["Fan"]


def test_listen_takes_it_from_the_config_and_an_answer_needs_none(tmp_path):
    write_intents(tmp_path, intents=INTENTS)
    (tmp_path / "config.yaml").write_text("intents: intents.yaml\nwake: hey computer")
    said = [FAN, WAKE, spoken("unlock the front door"), spoken("yes"), FAN]
    soundfile.write(tmp_path / "in.wav", np.concatenate(said), 16000)
    done = uvplugin("listen", "--json", "--input", "in.wav", cwd=tmp_path)
    assert [result["intent"] for result in json_lines(done.stdout)] == ["Unlock"]


@pytest.mark.parametrize(
    ("wake", "message"),
    [
        ("hey (computer", "expected matching"),
        ({"recordings": "nowhere"}, "does not exist"),
        ({"recording": "x"}, "expected 'recordings'"),
    ],
)
def test_a_bad_wake_phrase_is_named(tmp_path, wake, message):
    with pytest.raises(InputError, match=message):
        waking(tmp_path, [wake])
