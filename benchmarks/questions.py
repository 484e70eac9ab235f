"""How often an answer is understood, and what other people's talk sets off in `listen`."""

import argparse
import collections
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.house import house
from benchmarks.report import print_table
from uvplugin import Recognizer
from uvplugin.audio import SAMPLE_RATE
from uvplugin.audio.files import read_audio
from uvplugin.diagnostics.evaluation import read_manifest
from uvplugin.dialogue.dialogue import Act, Action, Ask, Dialogue
from uvplugin.dialogue.host_speech import HostSpeech
from uvplugin.dialogue.live_stream import LiveStream, TimedRecognition
from uvplugin.dialogue.question import Question, Reply
from uvplugin.grammar.loader import Assist

ROOT = Path(__file__).parent.parent
STAKES = ("confirm: true", "risk: high", "call: true")
WAIT_S = 6.0


def heard_in(recognizer: Recognizer, file: Path) -> list[TimedRecognition]:
    live = LiveStream(recognizer, HostSpeech())
    return live.accept(read_audio(file)) + live.finish()


def answer_rows(data: Path) -> Iterator[list[str]]:
    clips = [
        *read_manifest(data / "short-words/manifest.tsv"),
        *read_manifest(data / "chatter/manifest.tsv"),
    ]
    for stakes in STAKES:
        with tempfile.TemporaryDirectory() as folder:
            sentence = "set the kitchen lights to forty percent"
            (path := Path(folder, "a.yaml")).write_text(
                f"intents: {{Do: {{{stakes}, data: {{sentences: {sentence}}}}}}}"
            )
            recognizer = Recognizer(path)
        [command] = heard_in(recognizer, ROOT / "examples/kitchen-lights.flac")
        question = Question(command.recognition, recognizer.engine)
        counts: collections.Counter[tuple[str, Reply | None]] = collections.Counter()
        for clip in clips:
            kind = {"Yes": "yes", "No": "no", "Stop": "stop"}.get(clip.intent or "", "other")
            replies = {
                question.reply(one.recognition)[0] for one in heard_in(recognizer, clip.path)
            }
            counts[kind, None] += 1
            counts.update((kind, reply) for reply in replies)
        cells = [
            ("yes", Reply.FIRST),
            ("no", Reply.NO),
            ("no", Reply.FIRST),
            ("other", Reply.FIRST),
            ("other", Reply.NO),
        ]
        yield [f"`{stakes}`", *(f"{counts[cell]} of {counts[cell[0], None]}" for cell in cells)]


def talk_rows(data: Path) -> Iterator[list[object]]:
    recognizers = {
        "`intents/`": Recognizer(ROOT / "intents"),
        "The house": Recognizer(ROOT / "intents/help.yaml", assist=Assist(house(), True)),
    }
    for name, recognizer in recognizers.items():
        for pause_s in (0, 10):
            counts = collections.Counter(map(_kind, _outcomes(data, recognizer, pause_s)))
            yield [name, f"{pause_s} s", *(counts[kind] for kind in ("ask", "act", "help"))]


def _outcomes(data: Path, recognizer: Recognizer, pause_s: int) -> Iterator[Action]:
    live, dialogue = (
        LiveStream(recognizer, speech := HostSpeech()),
        Dialogue(recognizer, speech, WAIT_S),
    )
    for clip in read_manifest(data / "chatter/manifest.tsv"):
        for heard in live.accept(np.pad(read_audio(clip.path), (0, pause_s * SAMPLE_RATE))):
            yield from dialogue.expire(heard.start)
            yield from dialogue.respond([heard], "Kitchen", heard.decided)


def _kind(outcome: Action) -> str:
    if isinstance(outcome, Act):
        return "help" if outcome.recognition.is_urgent else "act"
    return "ask" if isinstance(outcome, Ask) else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    print_table(["Intents", "Pause", "Questions", "Commands", "Calls for help"], talk_rows(data))
    cells = ['"Yes" as yes', '"No" as no', '"No" as yes', "Other clips as yes", "Other clips as no"]
    print_table(["The command has", *cells], answer_rows(data))


if __name__ == "__main__":
    main()
