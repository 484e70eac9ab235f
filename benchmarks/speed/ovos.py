"""The OpenVoiceOS plugins, called as its listener calls them."""

import json
import os
import time
from collections.abc import Callable, Sequence

import numpy as np

from benchmarks.mixing import hiss, pcm
from benchmarks.report import print_table
from benchmarks.speed.bench import Bench, duration
from uvplugin.audio import SAMPLE_RATE, Samples

CHUNK_BYTES = 4096


def plugins(bench: Bench) -> None:
    (folder := bench.folder / "config" / "mycroft").mkdir(parents=True)
    bus = {"host": "127.0.0.1", "port": bench.absent.getsockname()[1]}
    settings = {"websocket": bus, "stt": {"fallback_module": ""}}
    settings["system"] = {"disable_remote_config": True}
    (folder / "mycroft.conf").write_text(json.dumps(settings))
    os.environ["OVOS_DEFAULT_LOG_LEVEL"] = "CRITICAL"
    # These read that configuration as they are imported.
    from uvplugin.plugins.ovos.stt import VerifiedSTT
    from uvplugin.plugins.ovos.vad import Detector
    from uvplugin.plugins.ovos.wake import WakeWord

    stt = VerifiedSTT({"intents": str(bench.intents("barista"))})
    wake, detector = WakeWord("hey computer", {}), Detector({}, SAMPLE_RATE)

    def transcribe(chunks: Sequence[bytes]) -> None:
        stt.stream_start("en-US")
        for chunk in chunks:
            stt.stream_data(chunk)
        stt.transcribe(None, "en-US")

    jobs: dict[str, Callable[[Sequence[bytes]], object]] = {
        "Speech to text, after a wake word": transcribe,
        "Wake word": lambda chunks: list(map(wake.update, chunks)),
        "Voice detector": lambda chunks: list(map(detector.is_silence, chunks)),
    }
    quiet = hiss(np.random.default_rng(bench.seed), 10 * SAMPLE_RATE)
    inputs = {"Quiet": [quiet], "Orders": bench.clips("barista", 20), "Chatter": [bench.talk(60)]}
    rows = [[name, *(_cost(job, clips) for clips in inputs.values())] for name, job in jobs.items()]
    stt.shutdown()
    print_table(["OpenVoiceOS: CPU for a second of audio", *inputs], rows)


def _cost(job: Callable[[Sequence[bytes]], object], clips: Sequence[Samples]) -> str:
    audios = list(map(pcm, clips))
    began = time.process_time()
    for audio in audios:
        job([audio[at : at + CHUNK_BYTES] for at in range(0, len(audio), CHUNK_BYTES)])
    return duration((time.process_time() - began) * SAMPLE_RATE / sum(map(len, clips)))
