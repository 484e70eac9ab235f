"""The dictionary's words that letter-to-sound learns from, and its errors on the others."""

import gzip
import zlib

import numpy as np

from uvplugin.acoustic.phones import PHONE_IDS, Pronunciation
from uvplugin.lexicon.g2p import G2P
from uvplugin.model import PACKAGED


def split_dictionary() -> tuple[list[tuple[str, Pronunciation]], dict[str, list[Pronunciation]]]:
    training: list[tuple[str, Pronunciation]] = []
    held_out: dict[str, list[Pronunciation]] = {}
    for line in gzip.decompress((PACKAGED / "dictionary.txt.gz").read_bytes()).splitlines():
        word, *names = line.decode().split()
        phones = tuple(PHONE_IDS[name] for name in names)
        if zlib.crc32(word.encode()) % 40 == 0:
            held_out.setdefault(word, []).append(phones)
        else:
            training.append((word, phones))
    return training, held_out


def phone_errors(speller: G2P, words: dict[str, list[Pronunciation]]) -> float:
    """Of its first guess, against the closest of each word's pronunciations."""
    errors = [
        min((edit_distance(speller.guess(word)[0], known), len(known)) for known in variants)
        for word, variants in words.items()
    ]
    n_errors, n_phones = np.sum(errors, axis=0)
    return float(n_errors / n_phones)


def edit_distance(a: Pronunciation, b: Pronunciation) -> int:
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        above, row = row, [i]
        for j, y in enumerate(b):
            row.append(min(above[j] + (x != y), above[j + 1] + 1, row[j] + 1))
    return row[-1]
