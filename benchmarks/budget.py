"""False accepts and needless questions in other people's talk, against each budget."""

import argparse
import collections
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.accuracy import SETS
from benchmarks.mixing import chatter
from benchmarks.report import print_table
from uvplugin import Recognizer, Settings
from uvplugin.acoustic.features import Frames
from uvplugin.acoustic.model import AcousticModel
from uvplugin.acoustic.scores import AcousticScores
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.decision.recognition import Recognition
from uvplugin.model import PACKAGED
from uvplugin.streaming.recognizer import OnlineRecognizer

ROOT = Path(__file__).parent.parent
BUDGETS = (0.1, 2, 10)


class Remembering(AcousticModel):
    """Spares the networks the same talk for each vocabulary."""

    def __init__(self) -> None:
        super().__init__(PACKAGED)
        self._heard: dict[tuple[int, int, bool], AcousticScores] = {}

    def forward(self, log_mels: Frames, first_step: int, with_voice: bool) -> AcousticScores:
        if (key := (hash(log_mels.tobytes()), first_step, with_voice)) not in self._heard:
            self._heard[key] = super().forward(log_mels, first_step, with_voice)
        return self._heard[key]


def cuts(clips: Sequence[Samples]) -> Iterator[Samples]:
    """All of the talk, in pieces of 0.3 to 2 s."""
    rng = np.random.default_rng(0)
    for rest in clips:
        while len(rest) > 0.3 * SAMPLE_RATE:
            piece, rest = np.split(rest, [int(rng.uniform(0.3, 2) * SAMPLE_RATE)])
            yield piece


def recognitions(
    recognizer: Recognizer, clips: Sequence[Samples], is_stream: bool
) -> Iterator[Recognition]:
    for blocks in [clips] if is_stream else ([clip] for clip in clips):
        yield from OnlineRecognizer(lambda: recognizer.state, is_clip=not is_stream).through(blocks)


def counts(
    intents: Path, clips: Sequence[Samples], is_stream: bool, acoustic_model: AcousticModel
) -> list[str]:
    """The talk is cut into utterances under the widest budget, and judged under each."""
    recognizers = [
        Recognizer(intents, settings=Settings(false_accepts_per_hour=b)) for b in BUDGETS
    ]
    recognizers[-1].engine.bundle.acoustic_model = acoustic_model
    heard = recognitions(recognizers[-1], clips, is_stream)
    passed = [one.evidence[:2] for one in heard if not one.is_rejected]
    found = (
        collections.Counter(recognizer.engine.recognize(*one).result.decision for one in passed)
        for recognizer in recognizers
    )
    return [f"{decisions['accept']} ({decisions['ask']})" for decisions in found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth clip")
    args = parser.parse_args()
    clips, acoustic_model = chatter(args.data, args.every), Remembering()
    forms = {"Clips": (clips, False), "Cuts": (list(cuts(clips)), False), "Stream": (clips, True)}
    vocabularies = {name: args.data / name / "intents.yaml" for name in SETS}
    print(
        f"{sum(map(len, clips)) / SAMPLE_RATE / 3600:.2f} hours; accepts (questions) at {BUDGETS}"
    )
    print_table(
        ["Intents", *forms],
        (
            [name, *(", ".join(counts(path, *form, acoustic_model)) for form in forms.values())]
            for name, path in (vocabularies | {"`intents/`": ROOT / "intents"}).items()
        ),
    )


if __name__ == "__main__":
    main()
