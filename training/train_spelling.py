"""Train letter-to-sound on the dictionary: a bidirectional LSTM, two CTC frames a letter."""

import argparse
import itertools
import random
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training import onnx_files
from training.spelling_words import phone_errors, split_dictionary
from uvplugin.acoustic.phones import PHONES
from uvplugin.lexicon.g2p import G2P, LETTERS, letter_ids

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--epochs", type=int, default=4)
    args = parser.parse_args()
    torch.manual_seed(0)
    random.seed(0)
    training, held_out = split_dictionary()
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

    share = phone_errors(G2P(args.model), held_out)
    print(f"{share:.1%} phone errors on {len(held_out)} held-out words")


if __name__ == "__main__":
    main()
