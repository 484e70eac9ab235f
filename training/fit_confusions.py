"""Count which phones a model takes for which, in brief speech of speakers that it never heard."""

import argparse
from pathlib import Path

import numpy as np

from training import store
from training.corpora import is_held_out
from training.examples import Examples
from uvplugin.acoustic.confusions import CONFUSIONS_FILE
from uvplugin.acoustic.model import PhoneModel
from uvplugin.acoustic.phones import NO_PHONE, PHONES
from uvplugin.search.alignment import align

N_FRAMES, HARSHNESS, PRIOR_COUNT = 120, 0.6, 0.05


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("noise", type=Path)
    parser.add_argument("model", type=Path, help="a folder with phones.onnx")
    parser.add_argument("--samples", type=int, default=4000)
    args = parser.parse_args()
    held_out = [one for one in store.read(args.store) if is_held_out(one.speaker)]
    examples = Examples(np.random.default_rng(0), held_out, args.noise, noise_only=0)
    model, counts = PhoneModel(args.model), np.full((len(PHONES), len(PHONES)), PRIOR_COUNT)
    for _ in range(args.samples):
        log_mels, phones, *_ = examples.draw(N_FRAMES, HARSHNESS)
        ctc = model.scores(log_mels).ctc
        if not phones or not (path := align(ctc, [[(phone,)] for phone in phones])):
            continue
        for phone, start, end in path.segments.tolist():
            heard = np.exp(ctc[start:end])
            if phone == NO_PHONE:  # a gap, in which phones may be added
                counts[NO_PHONE] += np.append(1, heard[1:-1, 1:].sum(axis=0).clip(max=1))
            else:
                counts[phone] += heard[heard[:, phone].argmax()]
    heard_as = counts / counts.sum(axis=1, keepdims=True)
    np.savez_compressed(args.model / CONFUSIONS_FILE, heard_as=heard_as.astype(np.float32))


if __name__ == "__main__":
    main()
