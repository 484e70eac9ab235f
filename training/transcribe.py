"""Label untranscribed Common Voice clips with Whisper, in the ``paired`` layout.

Whisper always encodes 30 s, so clips are trimmed and packed into windows of that length.
"""

import argparse
import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path

import ctranslate2
import numpy as np
import soundfile
from transformers import WhisperProcessor

from training.corpora import common_voice_untranscribed
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.files import read_audio

TEACHER = "openai/whisper-base.en"
PROMPT = ["<|startoftranscript|>", "<|notimestamps|>"]
WINDOW_SAMPLES = 28 * SAMPLE_RATE


def trimmed(samples: Samples) -> Samples:
    hop = SAMPLE_RATE // 50
    power = np.square(samples[: len(samples) // hop * hop]).reshape(-1, hop).mean(axis=1)
    loud = np.flatnonzero(power >= np.percentile(power, 95) / 100)
    samples = samples[max(loud[0] - 12, 0) * hop : (loud[-1] + 15) * hop]
    return samples * np.float32(0.5 / max(np.abs(samples).max(), 1e-3))


def windows(paths: list[Path]) -> Iterator[Samples]:
    packed: list[Samples] = []
    for path in paths:
        clip = trimmed(read_audio(path))
        if packed and sum(map(len, packed)) + len(clip) > WINDOW_SAMPLES:
            yield np.concatenate(packed)
            packed = []
        packed.append(clip)
    yield np.concatenate(packed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("common_voice", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    folder = args.out / "cv-model-labelled"
    folder.mkdir(parents=True, exist_ok=True)
    processor = WhisperProcessor.from_pretrained(TEACHER)
    with tempfile.TemporaryDirectory() as converted:
        ctranslate2.converters.TransformersConverter(TEACHER).convert(converted, force=True)
        teacher = ctranslate2.models.Whisper(converted, compute_type="int8", intra_threads=1)
    numbered = enumerate(windows([r.path for r in common_voice_untranscribed(args.common_voice)]))
    todo = ((folder / f"{i:05}.txt", w) for i, w in numbered)
    todo = ((path, window) for path, window in todo if not path.exists())
    while batch := list(itertools.islice(todo, 16)):
        heard = processor([w for _, w in batch], sampling_rate=SAMPLE_RATE, return_tensors="np")
        view = ctranslate2.StorageView.from_array(np.ascontiguousarray(heard.input_features))
        decoded = teacher.generate(view, [PROMPT] * len(batch), beam_size=1, max_length=240)
        texts = [processor.decode(result.sequences_ids[0]) for result in decoded]
        for (path, window), text in zip(batch, texts, strict=True):
            soundfile.write(path.with_suffix(".wav"), window, SAMPLE_RATE)
            path.write_text(text)


if __name__ == "__main__":
    main()
