"""Records or reads one take, finds the phrase in it, and scores that."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from uvplugin.acoustic.features import STEP_S
from uvplugin.acoustic.model import AcousticModel
from uvplugin.acoustic.scores import AcousticScores
from uvplugin.acoustic.speech_span import speech_parts
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.files import file_blocks
from uvplugin.errors import InputError
from uvplugin.vad.detector import SpeechDetector
from uvplugin.vad.segmenter import TRAIL_STEPS, Segmenter

MAX_FILE_S = 30
MAX_PHRASE_S = 10
MARGIN_S = 0.3
PAUSE_S, WAIT_S = 1.2, 12  # end a take at the microphone: after speech, and without any
LOST = "some of that take was lost, as this machine fell behind; say it again"
MIN_PHRASE_STEPS = 5
STANDS_OUT_NATS = 3.5  # 15 dB: how far above the rest a sound must be if it is like no phone


class SilenceError(InputError):
    pass


class Take(NamedTuple):
    samples: Samples  # trimmed, with a margin
    scores: AcousticScores
    parts: list[tuple[int, int]]  # the steps of ``scores`` that are spoken

    @property
    def longest_pause_steps(self) -> int:
        pairs = zip(self.parts, self.parts[1:], strict=False)
        return max((start - end for (_, end), (start, _) in pairs), default=0)


def read_clip(path: Path) -> Samples:
    """No further than it takes to see that it is too long."""
    blocks: list[Samples] = []
    for block in file_blocks(path):
        blocks.append(block)
        if sum(map(len, blocks)) > MAX_FILE_S * SAMPLE_RATE:
            break
    return np.concatenate(blocks)


class TakeRecorder:
    """Gathers sound up to the first long pause after speech; or silence, if nobody speaks."""

    def __init__(self, detector: SpeechDetector, pause_s: float = PAUSE_S) -> None:
        self._segmenter, self._pause_s = Segmenter(detector), pause_s
        self._blocks: list[Samples] = [np.empty(0, np.float32)]

    @property
    def samples(self) -> Samples:
        return np.concatenate(self._blocks)[: MAX_FILE_S * SAMPLE_RATE]

    def accept(self, block: Samples) -> bool:
        """Whether the take is over."""
        self._blocks.append(block)
        segmenter, pause_s = self._segmenter, self._pause_s
        has_ended = list(segmenter.accept(block, lambda _, pause: pause * STEP_S >= pause_s))
        return bool(has_ended) or segmenter.time_s >= (MAX_FILE_S if segmenter.segment else WAIT_S)


class TakeReader:
    def __init__(self, acoustic_model: AcousticModel, detector: SpeechDetector) -> None:
        self._acoustic_model = acoustic_model
        self.detector = detector

    def read(self, path: Path) -> Take:
        return self.analyse(read_clip(path), str(path))

    def analyse(self, samples: Samples, name: str) -> Take:
        """Raises InputError if it is silent or too long."""
        if len(samples) > MAX_FILE_S * SAMPLE_RATE:
            raise InputError(f"{name}: too long; expected one phrase in at most {MAX_FILE_S} s")
        silent = SilenceError(f"{name}: silent; expected a spoken phrase")
        segmenter = Segmenter(self.detector)
        list(segmenter.accept(samples))  # one segment holds all of it, however long its pauses
        if (segment := segmenter.segment) is None:
            raise silent
        log_mels = segmenter.log_mels(segment, TRAIL_STEPS)
        scores = self._acoustic_model.score(log_mels, segment.first_step)
        assert scores.voice is not None
        parts = speech_parts(scores.voice.levels, scores.phones)
        start, end = parts[0][0], parts[-1][1]
        stands_out = np.quantile(scores.voice.levels, 0.1) < -STANDS_OUT_NATS
        if end - start < MIN_PHRASE_STEPS or not (stands_out or len(scores.phones.spikes())):
            raise silent
        if (end - start) * STEP_S > MAX_PHRASE_S:
            raise InputError(f"{name}: too long; expected one phrase of at most {MAX_PHRASE_S} s")
        times_s = (scores.first_step + np.array([start, end])) * STEP_S + [-MARGIN_S, MARGIN_S]
        first, last = np.maximum(times_s * SAMPLE_RATE, 0).round().astype(int)
        return Take(samples[first:last], scores, parts)
