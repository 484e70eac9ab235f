"""Write a trained phone network as the int8 ONNX file that uvplugin runs."""

import argparse
from pathlib import Path

import torch

from training import onnx_files
from training.train_phones import network_from
from uvplugin.acoustic.features import N_MELS

MEAN_HELP = "several are averaged: a network and an earlier state of it make up for each other"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("networks", nargs="+", metavar="ENCODER=FILE", help=MEAN_HELP)
    args = parser.parse_args()
    args.out.parent.mkdir(parents=True, exist_ok=True)
    acoustic_model = list(map(network_from, args.acoustic_model))
    for weights in zip(*(network.parameters() for network in acoustic_model), strict=True):
        weights[0].data = torch.stack(weights).mean(0)
    example = {"log_mels": torch.zeros(1, 200, N_MELS)}
    outputs = ["ctc", "frames", "edges", "hidden"]
    onnx_files.export(acoustic_model[0], example, outputs, args.out, int8=True)


if __name__ == "__main__":
    main()
