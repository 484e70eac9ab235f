"""The MFCC and Viterbi kernels beside other libraries, on the same input."""

import functools
import itertools
from collections.abc import Callable, Iterator
from operator import eq
from typing import Any

import kaldi_native_fbank as knf
import librosa
import numpy as np
from hmmlearn.hmm import GaussianHMM

from benchmarks.mfcc import MfccStream
from benchmarks.mfcc_words import MfccWords, mfccs
from benchmarks.report import print_table
from benchmarks.speed.bench import Bench, duration
from benchmarks.takes import LAST_ENROLLED
from uvplugin.acoustic.features import HOP_SAMPLES, N_FFT, WINDOW_SAMPLES, Frames
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.search.viterbi import search
from uvplugin.search.whole_words import SKIP_LOG_WEIGHT

N_MFCCS, N_MELS = 13, 26
N_WORDS, N_STATES = 50, 12
BEAMS = (500, 400, 300, 200)


def mfcc(bench: Bench) -> None:
    """Ours computes deltas as well."""

    def rows() -> Iterator[list[str]]:
        talk = bench.talk(60)
        for samples in (talk[:SAMPLE_RATE], talk):
            ours_s, *theirs_s = times_s = [
                bench.median_s(functools.partial(library, samples), 21)
                for library in (_our_mfcc, _kaldi_mfcc, _librosa_mfcc)
            ]
            title = f"{len(samples) / SAMPLE_RATE:.0f} s"
            bench.at_least(f"MFCC speed over the faster peer's, {title}", 2, min(theirs_s) / ours_s)
            yield [title, *map(duration, times_s)]

    print_table(["MFCC", "uvplugin", "kaldi-native-fbank", "librosa"], rows())


def _our_mfcc(samples: Samples) -> Frames:
    stream = MfccStream(N_MFCCS - 1, N_MELS)
    return np.concatenate([stream.accept(samples), stream.finish()])


def _kaldi_mfcc(samples: Samples) -> Frames:
    options = knf.MfccOptions()
    options.frame_opts.dither, options.mel_opts.num_bins = 0, N_MELS
    stream = knf.OnlineMfcc(options)
    stream.accept_waveform(SAMPLE_RATE, samples.tolist())  # faster than from an array
    return np.array([stream.get_frame(at) for at in range(stream.num_frames_ready)])


def _librosa_mfcc(samples: Samples) -> Frames:
    frames = {"n_fft": N_FFT, "win_length": WINDOW_SAMPLES, "hop_length": HOP_SAMPLES}
    return librosa.feature.mfcc(y=samples, sr=SAMPLE_RATE, n_mfcc=N_MFCCS, n_mels=N_MELS, **frames)


def viterbi(bench: Bench) -> None:
    """From MFCCs to the best word. A word is one speaker's, as the set has only 20."""
    speakers = itertools.islice(itertools.cycle(bench.takes.speakers), bench.seed, None)
    words = list(itertools.product(itertools.islice(speakers, 3), bench.takes.words))[:N_WORDS]
    clips = [c for c in bench.takes.clips if c[:2] in words and c.take <= LAST_ENROLLED + 1]
    found = mfccs(clips)
    takes = [[found[path] for path in bench.takes.takes(*word)] for word in words]
    tests = [found[clip.path] for clip in clips if clip.take > LAST_ENROLLED]
    ours = MfccWords(takes, N_STATES)
    theirs = [_hmmlearn_word(ours, word) for word in range(N_WORDS)]

    def searched(beam: float, rows: Frames) -> int | None:
        paths = search(ours.graph, ours.loglik(rows), 1, beam).paths
        return paths[0].labels[0][0] if paths else None

    def decoded(rows: Frames) -> int:
        return int(np.argmax([word.decode(rows)[0] for word in theirs]))

    def row(title: str, decode: Callable[[Frames], int | None]) -> tuple[str, float, list[Any]]:
        time_s = bench.median_s(lambda: list(map(decode, tests))) / len(tests)
        return title, time_s, list(map(decode, tests))

    peer, exact = row("hmmlearn", decoded), row("No beam", functools.partial(searched, 1e9))
    beams = [row(f"A beam of {beam} nats", functools.partial(searched, beam)) for beam in BEAMS]
    print_table(
        [f"{N_WORDS} words of {N_STATES} states", "An utterance", "Right", "As with no beam"],
        (
            [title, duration(time_s), *(sum(map(eq, got, to)) for to in (range(N_WORDS), exact[2]))]
            for title, time_s, got in (peer, exact, *beams)
        ),
    )
    lossless_s = min(time_s for _, time_s, got in (exact, *beams) if got == exact[2])
    bench.at_least("Viterbi speed over hmmlearn's, losing no word", 10, peer[1] / lossless_s)


def _hmmlearn_word(words: MfccWords, word: int) -> GaussianHMM:
    """With silence on each side. A model a word is far faster there than one model of all."""
    columns = [0, *range(1 + word * N_STATES, 1 + (word + 1) * N_STATES), 0]
    weights = enumerate(np.exp([0, 0, SKIP_LOG_WEIGHT]))
    moves = np.sum([weight * np.eye(len(columns), k=k) for k, weight in weights], axis=0)
    moves /= moves.sum(axis=1, keepdims=True)
    model = GaussianHMM(len(columns), "diag")
    model.startprob_, model.transmat_ = moves[0], moves
    model.means_, model.covars_ = words.means[columns], words.variances[columns]
    return model
