"""Listens for the studio: keeps recent results with their audio in memory, and records takes."""

import collections
import contextlib
import itertools
import queue
import threading
import time
from typing import NamedTuple

import numpy as np

from uvplugin.acoustic.features import STEP_S
from uvplugin.audio import SAMPLE_RATE, Samples, peak_db
from uvplugin.decision.policy import placed
from uvplugin.decision.recognition import Recognition
from uvplugin.dialogue.host_speech import HostSpeech
from uvplugin.dialogue.live_stream import LiveStream, TimedRecognition
from uvplugin.enrolled.takes import LOST, MARGIN_S, MAX_FILE_S, WAIT_S, TakeRecorder
from uvplugin.errors import InputError
from uvplugin.recognizer import Recognizer
from uvplugin.service import sources
from uvplugin.util.health import Health

N_KEPT, AUDIO_KEPT_S = 30, 600
FLOOR_DB = -120.0


class RecentResult(NamedTuple):
    number: int
    time: float
    recognition: Recognition
    samples: Samples


class Listening:
    def __init__(self, recognizer: Recognizer, health: Health, blocks: sources.Blocks) -> None:
        self._recognizer, self._health = recognizer, health
        self._decisions: collections.deque[RecentResult] = collections.deque(maxlen=N_KEPT)
        self._numbers = itertools.count(1)
        # The blocks of audio, each with the time of its end.
        self._recent: collections.deque[tuple[float, Samples]] = collections.deque()
        self._take: tuple[TakeRecorder, queue.Queue[Samples | None]] | None = None
        self._lock, self._taking, self._busy = threading.Lock(), threading.Lock(), threading.Lock()
        self.level_db = FLOOR_DB
        self.is_on = True
        threading.Thread(target=self._listen, args=[blocks], daemon=True).start()

    @property
    def is_recording(self) -> bool:
        return self._take is not None

    def close(self) -> None:
        with self._busy:  # the interpreter must not exit under a network that is running
            self.is_on = False

    def decisions(self) -> list[RecentResult]:
        """Oldest first."""
        with self._lock:
            while self._decisions and self._decisions[0].time < time.time() - AUDIO_KEPT_S:
                self._decisions.popleft()
            return list(self._decisions)

    def forget(self) -> None:
        with self._lock:
            self._decisions.clear()
            self._recent.clear()

    def record(self) -> Samples:
        """Waits for someone to speak. What they say is not judged as a command."""
        if not self.is_on:
            raise InputError("there is no microphone to record with")
        if not self._taking.acquire(blocking=False):
            raise InputError("another take is being recorded")
        try:
            done: queue.Queue[Samples | None] = queue.Queue()
            self._take = TakeRecorder(self._recognizer.engine.bundle.detector), done
            if (samples := done.get(timeout=WAIT_S + MAX_FILE_S)) is None:
                raise InputError(LOST)
            return samples
        except queue.Empty:
            raise InputError("the microphone sent no sound") from None
        finally:
            self._take = None
            self._taking.release()

    def _listen(self, blocks: sources.Blocks) -> None:
        live = LiveStream(self._recognizer, HostSpeech())
        try:
            with contextlib.closing(blocks):
                for block in blocks:
                    with self._busy:
                        if not self.is_on:
                            return
                        self._keep(self._lose(live) if block is None else self._accept(live, block))
            with self._busy:
                self._keep(live.finish() if self.is_on else [])
        except InputError as error:
            self._health.set("microphone", str(error).removeprefix("microphone: "))
        finally:
            self.is_on, self.level_db = False, FLOOR_DB

    def _lose(self, live: LiveStream) -> list[TimedRecognition]:
        if take := self._take:
            self._take = None
            take[1].put(None)
        return live.interrupt()

    def _accept(self, live: LiveStream, block: Samples) -> list[TimedRecognition]:
        self.level_db = peak_db(block)
        if take := self._take:
            if take[0].accept(block):
                self._take = None
                take[1].put(take[0].samples)
            block = np.zeros_like(block)
        heard = live.accept(block)
        with self._lock:
            self._recent.append((live.time_s, block))
            while self._recent[0][0] < live.time_s - 2 * MAX_FILE_S:
                self._recent.popleft()
        return heard

    def _keep(self, utterances: list[TimedRecognition]) -> None:
        self.decisions()  # old sound goes, whether or not a page is open
        for recognition in (heard.recognition for heard in utterances):
            segment = recognition.evidence.segment
            start_s, end_s = segment.first_step * STEP_S, segment.speech_end * STEP_S + MARGIN_S
            with self._lock:
                parts = [
                    block[max(round((start_s - ends_s) * SAMPLE_RATE) + len(block), 0) :]
                    for ends_s, block in self._recent
                ]
                n_samples = round(min(end_s - start_s, MAX_FILE_S) * SAMPLE_RATE)
                samples = np.concatenate([np.empty(0, np.float32), *parts])[:n_samples].copy()
                here = placed(recognition, self._recognizer.area)
                self._decisions.append(
                    RecentResult(next(self._numbers), time.time(), here, samples)
                )
