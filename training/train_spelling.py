"""Train letter-to-sound on the dictionary: a bidirectional LSTM, two CTC frames a letter."""

import argparse
import gzip
import itertools
import random
import zlib
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training import onnx_files
from uvplugin.acoustic.phones import PHONE_IDS, PHONES, Pronunciation
from uvplugin.grammar.spelling import LETTERS, Speller, letter_ids
from uvplugin.model import PACKAGED

WIDTH, BATCH = 192, 128


class SpellingNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.letters = nn.Embedding(len(LETTERS), 48)
        self.lstm = nn.LSTM(48, WIDTH, 2, batch_first=True, bidirectional=True)
        self.head = nn.Linear(2 * WIDTH, 2 * len(PHONES))

    def forward(self, letters: Tensor) -> Tensor:
        logits = self.head(self.lstm(self.letters(letters))[0]).float()
        return logits.reshape(letters.shape[0], -1, len(PHONES)).log_softmax(-1)


def edit_distance(a: Pronunciation, b: Pronunciation) -> int:
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        above, row = row, [i]
        for j, y in enumerate(b):
            row.append(min(above[j] + (x != y), above[j + 1] + 1, row[j] + 1))
    return row[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--epochs", type=int, default=4)
    args = parser.parse_args()
    torch.manual_seed(0)
    random.seed(0)
    training: list[tuple[str, Pronunciation]] = []
    held_out: dict[str, list[Pronunciation]] = {}
    for line in gzip.decompress((PACKAGED / "dictionary.txt.gz").read_bytes()).splitlines():
        word, *names = line.decode().split()
        phones = tuple(PHONE_IDS[name] for name in names)
        if zlib.crc32(word.encode()) % 40 == 0:
            held_out.setdefault(word, []).append(phones)
        else:
            training.append((word, phones))
    batches = []
    for _ in range(args.epochs):
        training.sort(key=lambda entry: (len(entry[0]), random.random()))
        groups = (list(g) for _, g in itertools.groupby(training, lambda entry: len(entry[0])))
        epoch = [g[at : at + BATCH] for g in groups for at in range(0, len(g), BATCH)]
        batches += random.sample(epoch, len(epoch))

    network = SpellingNetwork()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 5e-3, len(batches), pct_start=0.05, anneal_strategy="linear"
    )
    for batch in batches:
        with torch.autocast("cpu", torch.bfloat16):
            scores = network(torch.from_numpy(np.stack([letter_ids(word) for word, _ in batch])))
        loss = functional.ctc_loss(
            scores.transpose(0, 1),
            torch.tensor([phone for _, phones in batch for phone in phones]),
            [scores.shape[1]] * len(batch),
            [len(phones) for _, phones in batch],
            reduction="sum",
            zero_infinity=True,
        )
        optimiser.zero_grad()
        (loss / BATCH).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step()
        schedule.step()
    example = {"letters": torch.zeros(1, 8, dtype=torch.long)}
    onnx_files.export(network, example, ["ctc"], args.model / "spelling.onnx", int8=True)

    speller = Speller(args.model)
    errors = [
        min((edit_distance(speller.guess(word)[0], known), len(known)) for known in variants)
        for word, variants in held_out.items()
    ]
    n_errors, n_phones = np.sum(errors, axis=0)
    print(f"{n_errors / n_phones:.1%} phone errors on {len(errors)} held-out words")


if __name__ == "__main__":
    main()
