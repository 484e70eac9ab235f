"""Fill the bank of other people's talk that the false-accept budget is kept on."""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.random import Generator

from training import repeats, store
from training.augment import Augmenter
from training.bank_packing import packed
from training.corpora import RESERVED_WORDS, is_held_out
from training.cuts import cut
from training.store import Utterance
from uvplugin.acoustic.scores import AcousticScores
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.confidence.enrolled.commands import EnrolledCommands
from uvplugin.decision.bank import Bank
from uvplugin.decision.thresholds import NEAR_LOG_ODDS
from uvplugin.engine import Engine
from uvplugin.grammar.form import BRIEF_PHONES
from uvplugin.grammar.loader import read_intents
from uvplugin.model_bundle import ModelBundle
from uvplugin.streaming.endpoint import MAX_SEGMENT_STEPS, MIN_PAUSE_STEPS, is_talk_over
from uvplugin.util.storage import wav_bytes
from uvplugin.vad.segmenter import Segment, Segmenter
from uvplugin.yaml_schema.node import data_node

CORPORA = ("common_voice", "librispeech")
# An hour of talk is taken to hold its sentences, and so many scraps of it and lone words besides.
CUTS_AN_HOUR, WORDS_AN_HOUR = 10, 2
SHORTEST_S, LONGEST_S = 0.3, 2.0
# Longer cuts rarely match a command and take more room, so few are kept, and each counts for more.
SHORT_S, LONG_SHARE = 0.8, 0.1
MIN_WORDS, N_WORDS = 5, 400
DAMAGED_SHARE = 0.3
N_PHRASES, N_TAKES, N_RECORDED_HITS = 30, 3, 200

Clips = Iterator[tuple[Samples, float]]  # each with how often it is heard in an hour


def sentences(rng: Generator, talk: Sequence[Utterance], hours: float) -> Clips:
    """Common Voice first, as its accents and microphones come nearer to commands."""
    left = hours * 3600 * SAMPLE_RATE
    for index in sorted(rng.permutation(len(talk)), key=lambda at: CORPORA.index(talk[at].corpus)):
        yield (samples := _whole(talk[index])), 1 / hours
        if (left := left - len(samples)) <= 0:
            return
    raise ValueError(f"expected {hours} hours of held-out talk")


def cuts(rng: Generator, talk: Sequence[Utterance], count: int) -> Clips:
    sizes = np.array([len(utterance.pcm) for utterance in talk])
    for index in rng.choice(len(talk), count, p=sizes / sizes.sum()).tolist():
        length_s = rng.uniform(SHORTEST_S, LONGEST_S)
        if rng.random() < (share := 1 if length_s < SHORT_S else LONG_SHARE):
            start = rng.integers(max(sizes[index] - (n := int(length_s * SAMPLE_RATE)), 1))
            yield _whole(talk[index])[start : start + n], CUTS_AN_HOUR / count / share


def words(rng: Generator, talk: Sequence[Utterance], count: int) -> Clips:
    """Each once, as the end of a phrase had it."""
    found = {u.words[-1].text: u for u in talk if u.words[-1].text not in RESERVED_WORDS}
    chosen = rng.permutation(sorted(found))[:count].tolist()
    for utterance in (found[text] for text in chosen):
        last = len(utterance.words) - 1
        yield np.pad(cut(utterance, last, last, 20).samples, 3200), WORDS_AN_HOUR / len(chosen)


def _whole(utterance: Utterance) -> Samples:
    return utterance.samples(0, len(utterance.pcm))


def sounds(bundle: ModelBundle, samples: Samples) -> Iterator[AcousticScores]:
    """Segmented and scored as other speech is by the recogniser."""

    def scored(segment: Segment) -> AcousticScores:
        log_mels = segmenter.log_mels(segment, MIN_PAUSE_STEPS)
        return bundle.acoustic_model.score(log_mels, segment.first_step, True, segment.long_pauses)

    segmenter = Segmenter(bundle.detector)
    yield from map(scored, segmenter.accept(samples, is_talk_over, MAX_SEGMENT_STEPS))
    if segmenter.segment:
        yield scored(segmenter.segment)


def typical_recordings(
    rng: Generator, bundle: ModelBundle, speakers: Sequence[Sequence[repeats.Speaker]]
) -> EnrolledCommands:
    """As many of each language. They are urgent, so that they are spotted too."""
    intents = {}
    with tempfile.TemporaryDirectory() as folder:
        for number in range(N_PHRASES):
            own = speakers[number % len(speakers)]
            said = [s for one in own for s in one.words.values() if len(s) >= N_TAKES]
            paths = [Path(folder, f"{number}-{take}.wav") for take in range(N_TAKES)]
            for path, source in zip(paths, said[rng.integers(len(said))], strict=False):
                path.write_bytes(wav_bytes(np.pad(repeats.samples_of(source), 3200)))
            takes = {"recordings": list(map(str, paths))}
            intents[f"Phrase{number}"] = {"urgent": True, "data": [takes]}
        vocabulary = read_intents([data_node(folder, {"intents": intents})], None, ())
        recorded = Engine(vocabulary, bundle).enrolled
    assert recorded is not None
    return recorded


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("arabic", type=Path, help="the Arabic Speech Commands Dataset")
    parser.add_argument("noise", type=Path)
    parser.add_argument("model", type=Path, help="a folder with both networks and both verifiers")
    parser.add_argument("--hours", type=float, default=1.2, help="of sentences")
    args = parser.parse_args()
    rng, bundle = np.random.default_rng(0), ModelBundle(args.model)
    held_out = [u for u in store.read(args.store) if is_held_out(u.speaker)]
    # Shorter ones are mostly scraps that the aligner split off.
    talk = [u for u in held_out if u.corpus in CORPORA and len(u.words) >= MIN_WORDS]
    augmenter = Augmenter(rng, args.noise, talk)
    alone = [s for s in repeats.english(held_out, held_out=True) if s.corpus == "an4"]
    recorded = typical_recordings(rng, bundle, [repeats.arabic(args.arabic, held_out=True), alone])

    clips, rates = [], []
    counts: list[int] = []
    whole: list[tuple[float, float]] = []
    spots: list[tuple[float, float]] = []
    parts = sentences(rng, talk, args.hours), cuts(rng, talk, 9000), words(rng, talk, N_WORDS)
    for part in parts:
        for samples, rate in part:
            is_damaged = rng.random() < DAMAGED_SHARE
            for sound in sounds(bundle, augmenter.damage(samples) if is_damaged else samples):
                if not len(sound.phones.spikes()):
                    continue
                clips.append(sound.phones)
                is_sentence = not counts
                # A sentence's stray word is one of the lone words: too rare to rate by itself.
                is_lone = is_sentence and len(sound.phones.spikes()) <= BRIEF_PHONES
                rates.append(WORDS_AN_HOUR / N_WORDS if is_lone else rate)
                hypotheses = recorded.spot(sound) if is_sentence else recorded.whole(sound)
                found = [(best.log_odds, rates[-1] / N_PHRASES) for best in hypotheses[:1]]
                (spots if is_sentence else whole).extend(found)
        counts.append(len(clips))
    tails = (
        np.array([row for row in sorted(rows)[-N_RECORDED_HITS:] if row[0] > NEAR_LOG_ODDS])
        for rows in (whole, spots)
    )
    Bank._make([np.array(rates), np.array(counts[0]), *packed(clips), *tails]).save(args.model)
    print(f"sentences, cuts and words: {np.diff(counts, prepend=0)}")


if __name__ == "__main__":
    main()
