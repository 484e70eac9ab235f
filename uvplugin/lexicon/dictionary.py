"""Searches the CMU pronouncing dictionary in place, as a dict of it would take 40 MB."""

import gzip

from uvplugin.acoustic.phones import PHONE_IDS, Pronunciation
from uvplugin.model import PACKAGED


class Dictionary:
    def __init__(self) -> None:
        self._lines = gzip.decompress((PACKAGED / "dictionary.txt.gz").read_bytes())

    def lookup(self, word: str) -> tuple[Pronunciation, ...]:
        """Every pronunciation of a lower-case word, the main one first; none if it is unknown."""
        lines, key = self._lines, f"{word} ".encode()
        low, high = 0, len(lines)
        while low < high:
            start = lines.rfind(b"\n", 0, (low + high) // 2) + 1
            end = lines.index(b"\n", start) + 1
            if lines[start:end] < key:
                low = end
            else:
                high = start
        found = []
        while lines.startswith(key, low):
            end = lines.index(b"\n", low) + 1
            found.append(tuple(PHONE_IDS[p] for p in lines[low + len(key) : end].decode().split()))
            low = end
        return tuple(dict.fromkeys(found))
