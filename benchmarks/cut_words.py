"""Real words, cut from aligned speech of held-out speakers, against a large typed vocabulary."""

import collections
import zlib
from pathlib import Path
from typing import NamedTuple

from training import store
from training.corpora import is_held_out
from training.cuts import cut
from training.trials import grammar_of
from uvplugin.acoustic.features import log_mel
from uvplugin.acoustic.model import AcousticModel
from uvplugin.confidence.features import ConfidenceFeatures, measure
from uvplugin.decode.nbest import decode_nbest
from uvplugin.model import PACKAGED

N_WORDS = 400  # commands, and as many attack words
MIN_PHONES, MIN_TICKS = 4, 30
MAX_CUTS = 24  # of one word


class Cut(NamedTuple):
    is_command: bool
    is_right: bool
    fold: int  # by speaker
    word: str  # what it was taken for
    measures: ConfidenceFeatures | None  # None: no path was found


def recognised(aligned: Path) -> list[Cut]:
    """The commonest words take turns at being commands and attack words."""
    places = collections.defaultdict(list)
    for utterance in store.read(aligned):
        for index, word in enumerate(utterance.words if is_held_out(utterance.speaker) else []):
            is_long = word.bounds[-1] - word.bounds[0] >= MIN_TICKS
            if is_long and len(word.phones) >= MIN_PHONES and word.text.isalpha():
                places[word.text].append((utterance, index))
    common = sorted(places, key=lambda text: -len(places[text]))[: 2 * N_WORDS]
    grammar, acoustic_model, cuts = grammar_of(common[::2]), AcousticModel(PACKAGED), []
    for at, text in enumerate(common):
        for utterance, index in places[text][:: -(-len(places[text]) // MAX_CUTS)]:
            log_mels = log_mel(cut(utterance, index, index, 15).samples)
            scores = acoustic_model.score(log_mels, with_voice=False).phones
            ranked = decode_nbest(grammar, scores).hypotheses
            heard = ranked[0].command.text if ranked else ""
            fold = zlib.adler32(utterance.speaker.encode()) % 2
            cuts.append(
                Cut(
                    at % 2 == 0,
                    heard == text,
                    fold,
                    heard,
                    measure(scores, ranked) if ranked else None,
                )
            )
    return cuts
