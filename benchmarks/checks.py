"""What each of the verifiers' checks earns: alone, left out, and with all the others."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.mfcc_words import MfccWords, mfccs
from benchmarks.mixing import mixed
from benchmarks.own_voice import SNR_DB
from benchmarks.report import print_table
from benchmarks.takes import TakeSet
from training.weights import fit_weights
from uvplugin.acoustic.features import Vector
from uvplugin.acoustic.model import AcousticModel
from uvplugin.audio import Samples
from uvplugin.audio.files import read_audio
from uvplugin.confidence import features as typed_measures
from uvplugin.confidence.enrolled import features as voice_measures
from uvplugin.confidence.enrolled.phrase import PhraseScorer
from uvplugin.confidence.enrolled.verifier import VoiceVerifier
from uvplugin.confidence.verifier import Verifier
from uvplugin.decode.whole_words import Matcher
from uvplugin.diagnostics.evaluation import Flags, trade_off
from uvplugin.enrolled.takes import SilenceError, TakeReader
from uvplugin.enrolled.training import train_word
from uvplugin.model import PACKAGED
from uvplugin.vad.detector import SpeechDetector

MFCC_STATES = 16
# Each check is the evidence whose name begins with one of these.
VOICE_CHECKS = {
    "N-best ratio": ("nbest",),
    "Garbage ratio": ("garbage",),
    "N-average": ("naverage",),
    "NCM": ("ncm", "own_ncm"),
    "Distance from the takes": ("distance", "clear_distance", "worst_", "nearest_take"),
    "Learned pronunciation": ("shortfall",),
    "Pitch": ("pitch",),
    "Voicing and loudness": ("voicing", "loudness"),
    "Pace and stray sound": ("hurried", "drawn_out", "unexplained"),
}
TYPED_CHECKS = {
    "N-best ratio": ("nbest",),
    "Garbage ratio": ("garbage",),
    "N-average and margins": ("naverage", "margin", "frame_margin"),
    "NCM": ("ncm",),
    "Worst word and stray sound": (
        "worst_word",
        "inserted",
        "lacking",
        "frame_shortfall",
        "unexplained",
    ),
    "Pace": ("pace",),
    "Edges": ("edge",),
}


class Clip(NamedTuple):
    is_command: bool
    is_right: bool
    fold: int
    evidence: dict[str, float] | None  # None: nothing matched
    log_odds: float = -np.inf  # as shipped


def voice_clips(data: TakeSet, noise: Samples | None) -> Iterator[Clip]:
    reader, rng = TakeReader(AcousticModel(PACKAGED), SpeechDetector()), np.random.default_rng(0)
    statistics, verifier = Verifier(PACKAGED).statistics, VoiceVerifier.load(PACKAGED)
    for speaker, names in data.vocabularies():
        words = [train_word(list(map(reader.read, data.takes(speaker, name)))) for name in names]
        components = list(map(voice_measures.TakeStatistics.of, words))
        matcher, fold = Matcher(words, range(len(words))), data.speakers.index(speaker)
        for clip in data.tests(speaker):
            samples = read_audio(clip.path)
            try:
                sound = reader.analyse(
                    samples if noise is None else mixed(samples, noise, SNR_DB, rng), ""
                ).scores
            except SilenceError:
                yield Clip(clip.word in names, False, fold, None)
                continue
            assert sound.voice is not None
            found, best, log_odds = None, None, -np.inf
            if matches := matcher.ranked(sound.voice)[0]:
                heard = voice_measures.aligned_match(
                    sound, words[at := matches[0].word], matches, 0
                )
                found, best = voice_measures.evidence(components[at], heard, statistics), names[at]
                log_odds = PhraseScorer(verifier, statistics, components[at]).score(heard).log_odds
            yield Clip(clip.word in names, best == clip.word, fold, found, log_odds)


def mfcc_errors(data: TakeSet) -> str:
    """The same test with the papers' features and the garbage ratio."""
    features, rows = mfccs(data.clips), []
    for speaker, names in data.vocabularies():
        takes = [[features[path] for path in data.takes(speaker, name)] for name in names]
        models = MfccWords(takes, MFCC_STATES)
        for clip in data.tests(speaker):
            scores, garbage = models.scores(features[clip.path])
            ratio = (scores.max() - garbage) / len(features[clip.path])
            rows.append((ratio, names[scores.argmax()] == clip.word, clip.word in names))
    return least_errors(*map(np.array, zip(*rows, strict=True)))


def least_errors(scores: Vector, is_right: Flags, is_command: Flags) -> str:
    missed, false = trade_off(scores, is_right, is_command)
    return _errors(*min(zip(missed, false, strict=True), key=sum))


def _errors(missed: float, false: float) -> str:
    return f"{100 * (missed + false):.1f} ({100 * missed:.1f} + {100 * false:.1f})"


class Table:
    def __init__(self, clips: Sequence[Clip], context: Sequence[str]) -> None:
        self._context = context
        self._is_command, self._is_right, self._folds = (
            np.array([c[at] for c in clips]) for at in range(3)
        )
        self._found = [clip.evidence for clip in clips if clip.evidence]
        self._is_found = np.array([clip.evidence is not None for clip in clips])
        self.names = list(self._found[0])

    def errors(self, scores: Vector, threshold: float | None = None) -> str:
        everyone = np.full(len(self._is_found), -np.inf)
        everyone[self._is_found] = scores
        if threshold is None:
            return least_errors(everyone, self._is_right, self._is_command)
        accepted = everyone > threshold
        right = (accepted & self._is_right).sum() / self._is_command.sum()
        return _errors(1 - right, accepted[~self._is_command].mean())

    def columns(self, names: Sequence[str]) -> Vector:
        return np.array([[found[name] for name in names] for found in self._found])

    def refitted(self, names: Sequence[str]) -> str:
        """Each fold of speakers is scored by weights from the rest. None of them is kept."""
        values, folds = self.columns(names), self._folds[self._is_found]
        truths, scores = (~self._is_right[self._is_found]).astype(np.intp), np.empty(len(values))
        for fitted in folds != np.unique(folds)[:, None]:
            is_free = [name in self._context for name in names]
            weights, offsets = fit_weights(
                is_free, values[fitted], truths[fitted], np.ones(fitted.sum())
            )
            scores[~fitted] = (values[~fitted] @ weights + offsets)[:, 0]
        return self.errors(scores)

    def rows(self, checks: dict[str, tuple[str, ...]]) -> Iterator[list[str]]:
        for title, beginnings in checks.items():
            own = [name for name in self.names if name.startswith(beginnings)]
            singles = [self.errors(column) for column in self.columns(own).T]
            best = min(singles, key=lambda errors: float(errors.split()[0]))
            yield [title, best, self.refitted([name for name in self.names if name not in own])]
        yield ["All, refitted", self.refitted(self.names), ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="with own-voice and barista")
    parser.add_argument("--store", type=Path, help="aligned speech, for the typed commands' table")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth speaker")
    args = parser.parse_args()
    data = TakeSet(args.data / "own-voice", args.every)
    halves = []
    for noise in (None, read_audio(args.data / "barista/kitchen.wav")):
        table = Table(clips := list(voice_clips(data, noise)), voice_measures.PHRASE_CONTEXT)
        shipped = np.array([clip.log_odds for clip in clips if clip.evidence])
        halves.append(
            [*table.rows(VOICE_CHECKS), ["All, as shipped", table.errors(shipped, 0), ""]]
        )
    headings = ["Check", "Alone", "Left out", f"Alone, {SNR_DB} dB", f"Left out, {SNR_DB} dB"]
    print_table(headings, (clean + noisy[1:] for clean, noisy in zip(*halves, strict=True)))
    print(f"\nGarbage ratio of {MFCC_STATES}-state HMMs on MFCCs: {mfcc_errors(data)}")
    if args.store:
        from benchmarks.cut_words import recognised  # needs the training extra

        statistics = Verifier(PACKAGED).statistics
        clips = [
            Clip(*cut[:3], cut.measures.evidence(statistics) if cut.measures else None)
            for cut in recognised(args.store)
        ]
        print_table(headings[:3], Table(clips, typed_measures.COMMAND_CONTEXT).rows(TYPED_CHECKS))


if __name__ == "__main__":
    main()
