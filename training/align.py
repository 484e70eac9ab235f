"""Find each word's pronunciation and each phone's time, and store a corpus.

A phone model does this faster and better than PocketSphinx, which is there to get the first one.
"""

import argparse
import functools
import itertools
import re
import subprocess
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pocketsphinx import Decoder

from training import store
from training.corpora import READERS, RESERVED_WORDS, UNTOLD, Recording, words_of
from uvplugin.acoustic.features import STRIDE, log_mel
from uvplugin.acoustic.model import PhoneModel
from uvplugin.acoustic.phones import NO_PHONE, PHONE_IDS, PHONES, Pronunciation
from uvplugin.acoustic.scores import BOUNDARY, PhoneScores
from uvplugin.audio.files import read_audio
from uvplugin.lexicon.dictionary import Dictionary
from uvplugin.search.alignment import align

CHUNK_FRAMES = 700  # the network is trained on lengths like this
MISFIT_NATS = 2.5  # a frame; a word this far behind the best phones was not what was said
MARGIN_TICKS = 30
UNLABELLED_NATS = 15  # a pause this far behind holds speech that the text lacks

# An aligner gives runs of words with the ticks that they may take silence from.
Run = tuple[list[store.Word], int, int]
Aligner = Callable[[NDArray[np.int16], list[str]], list[Run]]

_dictionary = functools.cache(Dictionary)


@functools.cache
def pronunciations(word: str) -> tuple[Pronunciation, ...]:
    """Flite reads the words and numbers that the dictionary lacks."""
    if known := _dictionary().lookup(word):
        return known
    flite = ["flite", "-ps", "-o", "none", "-t", word]
    phones = subprocess.run(flite, capture_output=True, text=True, check=True).stdout.upper()
    phones = phones.replace("PAU", "").replace("AXR", "ER").replace("AX", "AH")
    return (tuple(PHONE_IDS[name] for name in phones.split() or ["AH"]),)


def align_by_sphinx(decoder: Decoder, pcm: NDArray[np.int16], words: list[str]) -> list[Run]:
    for word in words:
        if decoder.lookup_word(word) is None:
            decoder.add_word(word, " ".join(PHONES[p] for p in pronunciations(word)[0]), False)
    try:
        for begin in (lambda: decoder.set_align_text(" ".join(words)), decoder.set_alignment):
            begin()
            decoder.start_utt()
            decoder.process_raw(pcm.tobytes(), full_utt=True)
            decoder.end_utt()
    except RuntimeError:
        return []
    found = []
    for entry in decoder.get_alignment():
        if entry.name[0] not in "<[(":
            phones = [(phone.name, phone.start) for phone in entry]
            bounds = [start for _, start in phones] + [entry.start + entry.duration]
            text = re.sub(r"\(\d+\)", "", entry.name)
            found.append(store.Word(text, [name for name, _ in phones], bounds))
    return [(found, 0, len(pcm) // store.TICK_SAMPLES)] if len(found) == len(words) else []


def guess_words(scores: PhoneScores) -> list[Run]:
    """Good enough to cut at. Only a teacher labels such speech."""
    best = scores.frames.argmax(axis=1)
    changes = np.flatnonzero(np.diff(best, prepend=-1, append=-1)).tolist()
    words: list[store.Word] = []
    for start, end in itertools.pairwise(changes):
        if best[start] == NO_PHONE:
            continue
        parts = scores.edges[max(start - 1, 0) : start + 1, BOUNDARY].min() > 0
        if not words or words[-1].bounds[-1] < STRIDE * start or (parts and words[-1].phones[1:]):
            words.append(store.Word(UNTOLD, [], [STRIDE * start]))
        words[-1].phones.append(PHONES[best[start]])
        words[-1].bounds.append(STRIDE * end)
    if not words:
        return []
    start, end = words[0].bounds[0] - MARGIN_TICKS, words[-1].bounds[-1] + MARGIN_TICKS
    return [(words, max(start, 0), min(end, STRIDE * len(best)))]


def align_by_model(model: PhoneModel, pcm: NDArray[np.int16], words: list[str]) -> list[Run]:
    """Splits the recording wherever the text and the sound disagree."""
    log_mels = log_mel(pcm.astype(np.float32) / np.float32(32768))
    size = STRIDE * int(np.ceil(len(log_mels) / np.ceil(len(log_mels) / CHUNK_FRAMES) / STRIDE))
    chunks = (log_mels[at : at + size] for at in range(0, len(log_mels), size))
    scores = PhoneScores(*map(np.concatenate, zip(*map(model.scores, chunks), strict=True)))
    if words == [UNTOLD]:
        return guess_words(scores)
    loglik = scores.frames
    if (path := align(loglik, [pronunciations(word) for word in words])) is None:
        return []
    behind = loglik.max(axis=1, keepdims=True) - loglik
    runs: list[Run] = []
    run: list[store.Word] = []
    run_start = previous_end = 0
    for index, word_end in [*path.labels, (-1, len(loglik))]:
        starts = path.segments[:, 1]
        inside = path.segments[(starts >= previous_end) & (starts < word_end)]
        phones = inside[inside[:, 0] != NO_PHONE].tolist()
        word_start = phones[0][1] if phones else word_end
        if behind[previous_end:word_start, NO_PHONE].sum() > UNLABELLED_NATS:
            runs.append((run, run_start, STRIDE * previous_end))
            run, run_start = [], STRIDE * word_start
        misfit = sum(behind[start:end, phone].sum() for phone, start, end in phones)
        if misfit > MISFIT_NATS * (word_end - word_start):
            runs.append((run, run_start, STRIDE * word_start))
            run, run_start = [], STRIDE * word_end
        elif phones:
            bounds = [STRIDE * start for _, start, _ in phones] + [STRIDE * word_end]
            run.append(store.Word(words[index], [PHONES[p] for p, _, _ in phones], bounds))
        previous_end = word_end
    return [run for run in [*runs, (run, run_start, STRIDE * len(loglik))] if run[0]]


def aligned(
    corpus: str, recordings: Iterable[Recording], aligner: Aligner
) -> Iterator[store.Utterance]:
    n_words = n_kept = 0
    for recording in recordings:
        words = [UNTOLD] if recording.text == UNTOLD else words_of(recording.text)
        if not words or (len(words) == 1 and words[0] in RESERVED_WORDS):
            continue
        n_words += len(words)
        samples = read_audio(recording.path)
        pcm = (samples * (30000 / max(np.abs(samples).max(), 1e-3))).astype(np.int16)
        for run, start, end in aligner(pcm, words):
            n_kept += len(run)
            moved = [word._replace(bounds=[b - start for b in word.bounds]) for word in run]
            part = pcm[start * store.TICK_SAMPLES : end * store.TICK_SAMPLES]
            yield store.Utterance(corpus, recording.speaker, moved, part)
    print(f"{corpus}: stored {n_kept} words, of {n_words} in the texts", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("name", help="the corpus's name in the store; see SHARES in examples.py")
    parser.add_argument("layout", choices=READERS)
    parser.add_argument("roots", type=Path, nargs="+")
    parser.add_argument("--model", type=Path, help="a folder with phones.onnx")
    args = parser.parse_args()
    aligner: Aligner
    if args.model:
        aligner = functools.partial(align_by_model, PhoneModel(args.model))
    else:
        decoder = Decoder(lm=None, bestpath=False, loglevel="FATAL", topn=2, ds=2)
        aligner = functools.partial(align_by_sphinx, decoder)
    unique = {
        (r.speaker, r.path.stem, r.text): r
        for root in args.roots
        for r in READERS[args.layout](root)
    }
    store.write(args.store, args.name, aligned(args.name, unique.values(), aligner))


if __name__ == "__main__":
    main()
