"""Guesses a pronunciation from the spelling, for words that the dictionary lacks."""

import itertools
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.phones import NO_PHONE, Pronunciation
from uvplugin.model import PACKAGED, open_network

LETTERS = "abcdefghijklmnopqrstuvwxyz'"
N_GUESSES = 3
DOUBT_NATS = 1.6  # a reading this far behind the best is still offered


def letter_ids(word: str) -> NDArray[np.int64]:
    return np.array([LETTERS.index(letter) for letter in word], np.int64)


class G2P:
    def __init__(self, folder: Path = PACKAGED) -> None:
        self._session = open_network(folder / "spelling.onnx")

    def guess(self, word: str) -> tuple[Pronunciation, ...]:
        """The likeliest reading, then those that differ in one doubtful phone."""
        scores = self._session.run(None, {"letters": letter_ids(word)[None]})[0][0]
        second, first = np.argsort(scores, axis=1)[:, -2:].T
        frames = np.arange(len(scores))
        margins = scores[frames, first] - scores[frames, second]
        readings = [first] + [
            np.where(frames == frame, second, first)
            for frame in np.argsort(margins)
            if margins[frame] < DOUBT_NATS
        ]
        collapsed = (
            tuple(int(phone) for phone, _ in itertools.groupby(reading) if phone != NO_PHONE)
            for reading in readings
        )
        return tuple(dict.fromkeys(filter(None, collapsed)))[:N_GUESSES]
