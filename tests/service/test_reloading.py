"""Edits reach a running recogniser, and a broken file keeps its last good version."""

import contextlib
import time

import pytest

from tests.helpers import spoken
from tests.support.programs import eventually
from tests.voices import FIRST, again, write_takes
from uvplugin import InputError, Recognizer
from uvplugin.service import last_good
from uvplugin.service.reloading import ReloadingRecognizer
from uvplugin.util.health import Health

FAN = "intents:\n  Fan: {data: [{sentences: ['turn on the {thing}']}]}\n"
HELP = "intents:\n  Stop: {data: {sentences: stop}}\n  Help: {data: {sentences: help me}}\n"


@pytest.fixture
def start(tmp_path):
    (tmp_path / "fan.yaml").write_text(FAN)
    (tmp_path / "help.yaml").write_text(HELP)
    (tmp_path / "lists.yaml").write_text("lists: {thing: {values: [fan]}}\n")
    with contextlib.ExitStack() as stack:

        def start():
            recognizer = ReloadingRecognizer([tmp_path], None, health := Health())
            recognizer.problem = lambda: health.report["problems"].get("intents")
            stack.callback(recognizer.close)
            return recognizer

        yield start


def test_a_save_reaches_an_open_stream_in_mid_utterance(start, tmp_path):
    live, samples = start(), spoken("turn on the lights")
    stream, engine = live.stream(), live.engine
    assert stream.accept(samples[:16_000]) == []
    (tmp_path / "lists.yaml").write_text("lists: {thing: {values: [fan, lights]}}\n")
    eventually(lambda: live.engine is not engine)
    assert [result.slots for result in stream.accept(samples[16_000:])] == [{"thing": "lights"}]


def test_files_and_folders_may_come_and_go(start, tmp_path):
    live = start()
    (tmp_path / "more").mkdir()
    time.sleep(0.4)
    (tmp_path / "more/new.yml").write_text(FAN.replace("Fan", "New").replace("on", "up"))
    eventually(lambda: "New" in live.intents)
    (tmp_path / "help.yaml").write_text(HELP[: HELP.index("  Help")])
    (tmp_path / "fan.yaml").unlink()
    eventually(lambda: live.intents == {"New", "Stop"})
    assert live.problem() is None


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("fan.yaml", "intents: [\n", "fan.yaml:2: "),
        ("fan.yaml", FAN.replace("thing", "thang"), "fan.yaml:2: unknown list"),
        ("lists.yaml", "lists: {thang: {values: [fan]}}\n", "the last good lists.yaml stays"),
        ("lists.yaml", None, "the last good lists.yaml stays"),
        ("another.yaml", "lists: {thing: {range: {from: 1, to: 2}}}\n", "another.yaml is left out"),
    ],
)
def test_a_broken_file_keeps_its_last_good_version_also_after_a_restart(
    start, tmp_path, name, text, problem
):
    live = start()
    (tmp_path / name).write_text(text) if text else (tmp_path / name).unlink()
    assert problem in eventually(live.problem)
    (tmp_path / "help.yaml").write_text(HELP.replace("Stop", "Halt"))
    eventually(lambda: "Halt" in live.intents)
    live.close()
    for recognizer in (live, start()):
        assert recognizer.intents == {"Fan", "Halt", "Help"}
        assert recognizer.recognize(spoken("turn on the fan")).intent == "Fan"
        assert problem in eventually(recognizer.problem)


def test_two_files_that_only_work_together_take_effect_together(start, tmp_path):
    live = start()
    (tmp_path / "fan.yaml").write_text(FAN.replace("thing", "device"))
    eventually(live.problem)
    (tmp_path / "lists.yaml").write_text("lists: {device: {values: [fan]}}\n")
    eventually(lambda: live.recognize(spoken("turn on the fan")).slots == {"device": "fan"})
    assert live.problem() is None


def test_a_file_that_never_worked_leaves_the_others_alone(start, tmp_path):
    (tmp_path / "lists.yaml").write_text("lists: [\n")
    assert start().intents == {"Stop", "Help"}


def test_with_nothing_that_works_it_does_not_start(tmp_path, caplog):
    (tmp_path / "a.yaml").write_text("intents: [\n")
    with pytest.raises(InputError, match="no commands"):
        ReloadingRecognizer([tmp_path], None, Health())
    assert "a.yaml:2" in caplog.text


@pytest.mark.parametrize("n_bytes", [0, 8, HELP.index("\n  Help")])
def test_a_file_in_mid_save_drops_no_command(start, tmp_path, monkeypatch, n_bytes):
    monkeypatch.setattr(last_good, "CUT_S", 1000)
    live = start()
    engine = live.engine
    (tmp_path / "help.yaml").write_text(HELP[:n_bytes])
    eventually(lambda: live.engine is not engine)
    assert (live.intents, live.problem()) == ({"Fan", "Stop", "Help"}, None)
    (tmp_path / "help.yaml").write_text(HELP.replace("Stop", "Halt"))
    eventually(lambda: live.intents == {"Fan", "Halt", "Help"})


def test_a_short_file_that_stays_so_was_meant_but_an_empty_one_is_reported(
    start, tmp_path, monkeypatch
):
    monkeypatch.setattr(last_good, "CUT_S", 0.5)
    live = start()
    (tmp_path / "help.yaml").write_text(HELP[: HELP.index("\n  Help")])
    (tmp_path / "fan.yaml").write_text("")
    eventually(
        lambda: live.intents == {"Fan", "Stop"} and "fan.yaml: empty" in (live.problem() or "")
    )


def test_a_folder_that_vanishes_keeps_its_commands(start, tmp_path):
    live = start()
    tmp_path.rename(elsewhere := tmp_path.with_name("unmounted"))
    assert "No such file" in eventually(live.problem)
    assert live.intents == {"Fan", "Stop", "Help"}
    elsewhere.rename(tmp_path)
    eventually(lambda: live.problem() is None)


def test_a_missing_or_damaged_take_disables_that_take_only(start, tmp_path):
    takes = write_takes(tmp_path, "take", FIRST, (1, 2, 3, 4))
    (tmp_path / "own.yaml").write_text(f"intents: {{Own: {{data: {{recordings: {takes}}}}}}}\n")
    live = start()
    (tmp_path / "take1.wav").unlink()
    (tmp_path / "take2.wav").write_bytes(b"RIFF")
    eventually(lambda: all(f"take{n}.wav" in (live.problem() or "") for n in (1, 2)))
    assert live.recognize(again(FIRST, 3)).intent == "Own"
    for number in (3, 4):
        (tmp_path / f"take{number}.wav").unlink()
    eventually(lambda: not live.engine.decoder.grammar.recordings)
    assert live.recognize(spoken("stop")).intent == "Stop"
    write_takes(tmp_path, "take", FIRST, (1, 2, 3, 4))
    eventually(lambda: live.problem() is None and live.recognize(again(FIRST, 7)).intent == "Own")


def test_a_correction_from_another_process_takes_effect(start, tmp_path):
    live, samples = start(), spoken("stop")
    before = live.recognize(samples).confidence
    Recognizer(tmp_path).correct(samples, None)
    eventually(lambda: live.recognize(samples).confidence < before)


def test_reload_keeps_the_old_intents_after_an_error(start, tmp_path):
    recognizer = Recognizer(tmp_path)
    (tmp_path / "fan.yaml").write_text("{")
    with pytest.raises(InputError, match=r"fan\.yaml"):
        recognizer.reload()
    assert "Fan" in recognizer.intents
    (tmp_path / "fan.yaml").unlink()
    recognizer.reload()
    assert "Fan" not in recognizer.intents
