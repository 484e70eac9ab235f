"""Fine-tune the phone network for a set time. Run it under torchrun, one process a core."""

import argparse
import itertools
import os
import time
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, distributed
from torch.nn import functional

from training import onnx_files, store
from training.corpora import is_held_out
from training.cuts import UNKNOWN
from training.examples import Example, Examples
from training.network import ENCODERS, PhoneNetwork, fast_arithmetic
from uvplugin.acoustic.features import N_MELS

BATCH_FRAMES = 3200
# Few lengths, so that oneDNN can reuse its kernels.
LENGTHS = {
    80: 0.07,
    100: 0.1,
    128: 0.1,
    160: 0.1,
    228: 0.16,
    320: 0.2,
    456: 0.15,
    640: 0.09,
    1066: 0.03,
}
HEAD_ONLY_STEPS = 60  # from a random head, training everything collapses to blank
CHECKPOINT_S = 360
# The processes train by themselves and average their weights by the clock, so none waits long.
AVERAGE_S = 4.0
LOSS_WEIGHTS = torch.tensor([1.0, 0.25, 0.08])


def batch(rng: Generator, examples: Examples, harshness: float) -> list[Example]:
    n_frames = int(rng.choice(list(LENGTHS), p=list(LENGTHS.values())))
    return [examples.draw(n_frames, harshness) for _ in range(BATCH_FRAMES // n_frames)]


def masks(rng: Generator, n_examples: int, n_frames: int) -> Tensor:
    """SpecAugment, with gaps in time too short to hide a phone."""
    keep = torch.ones(n_examples, n_frames, N_MELS)
    for mask in keep[: n_examples // 2]:
        for band in rng.integers(N_MELS, size=2):
            mask[:, band : band + rng.integers(11)] = 0
        for frame in rng.integers(n_frames, size=n_frames // 70):
            mask[frame : frame + rng.integers(5)] = 0
    return keep


def losses(network: PhoneNetwork, examples: list[Example], rng: Generator | None = None) -> Tensor:
    """Sums of the CTC, frame and edge losses, then the count that each is over."""
    log_mels = torch.from_numpy(np.stack([example.log_mels for example in examples]))
    targets = torch.from_numpy(np.stack([example.ticks[::2] for example in examples]))
    wanted = torch.from_numpy(np.stack([example.edges[::2] for example in examples]))
    with fast_arithmetic():
        ctc, frames, edges = network(log_mels, masks(rng, *log_mels.shape[:2]) if rng else None)
    phones = torch.tensor([p for example in examples for p in example.phones], dtype=torch.long)
    ctc_loss = functional.ctc_loss(
        ctc.transpose(0, 1),
        phones,
        [ctc.shape[1]] * len(examples),
        [len(example.phones) for example in examples],
        reduction="sum",
        zero_infinity=True,
    )
    frame_loss = functional.nll_loss(frames.transpose(1, 2), targets, reduction="sum")
    known = wanted != UNKNOWN
    edge_loss = functional.binary_cross_entropy_with_logits(
        edges[known], wanted[known], reduction="sum"
    )
    counts = torch.tensor([len(phones), targets.numel(), known.sum()]).float()
    return torch.stack([ctc_loss, frame_loss, edge_loss, *counts])


def average(network: PhoneNetwork, clock_s: float) -> float:
    """Give every process the mean of their weights. Returns the mean of their clocks."""
    with torch.no_grad():
        parameters = list(network.parameters())
        shared = torch.cat([*(p.flatten() for p in parameters), torch.tensor([clock_s])])
        distributed.all_reduce(shared)
        shared /= distributed.get_world_size()
        means = shared[:-1].split([p.numel() for p in parameters])
        for parameter, mean in zip(parameters, means, strict=True):
            parameter.copy_(mean.view_as(parameter))
    return float(shared[-1])


def save(network: PhoneNetwork, out: Path) -> None:
    torch.save(network.state_dict(), out / "phones.tmp")
    (out / "phones.tmp").replace(out / "phones.pt")
    example = {"log_mels": torch.zeros(1, 200, N_MELS)}
    outputs = ["ctc", "frames", "edges", "hidden"]
    onnx_files.export(network, example, outputs, out / "phones.onnx", int8=True)
    network.train()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("noise", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--minutes", type=float, required=True)
    parser.add_argument("--weights", type=Path, help="a phones.pt or phones.onnx; default Whisper")
    parser.add_argument("--encoder", choices=ENCODERS, default="tiny")
    parser.add_argument("--rate", type=float, default=3e-4)
    parser.add_argument("--harshness", type=float, default=1.0)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    distributed.init_process_group("gloo")
    rank = int(os.environ["RANK"])
    torch.manual_seed(args.seed)
    rng = np.random.default_rng([args.seed, rank])

    utterances = store.read(args.store)
    examples = Examples(rng, [u for u in utterances if not is_held_out(u.speaker)], args.noise)
    check_rng = np.random.default_rng(rank)
    held_out = Examples(check_rng, [u for u in utterances if is_held_out(u.speaker)], args.noise)
    checks = [batch(check_rng, held_out, 0.75) for _ in range(12)]

    network = PhoneNetwork(ENCODERS[args.encoder])
    if args.weights is None:
        network.load_whisper()
    elif args.weights.suffix == ".onnx":
        onnx_files.load_weights(network, args.weights)
    else:
        network.load_state_dict(torch.load(args.weights))
    is_added = {n: "head" in n or "filters" in n for n, _ in network.named_parameters()}
    added, body = ([p for n, p in network.named_parameters() if is_added[n] == k] for k in (1, 0))
    groups = [{"params": body}, {"params": added}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True)

    began, n_saved, totals = time.monotonic(), 0, torch.zeros(6)
    averaged_at, left = began, 1.0
    for step in itertools.count(-HEAD_ONLY_STEPS if args.weights is None else 0):
        for parameter in body:
            parameter.requires_grad = step >= 0
        optimiser.zero_grad()
        loss = losses(network, batch(rng, examples, args.harshness), rng)
        (loss[:3] @ LOSS_WEIGHTS / BATCH_FRAMES).backward()
        totals += loss.detach()
        rate = args.rate * max(0, min((step + 1) / 60, 1, left / 0.7))
        optimiser.param_groups[0]["lr"] = rate
        optimiser.param_groups[1]["lr"] = 4 * rate if step >= 0 else 4e-3
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimiser.step()
        if time.monotonic() < averaged_at + AVERAGE_S:
            continue
        elapsed_s, averaged_at = average(network, time.monotonic() - began), time.monotonic()
        left = 1 - elapsed_s / (60 * args.minutes)
        if left <= 0 or elapsed_s > CHECKPOINT_S * (n_saved + 1):
            n_saved += 1
            with torch.no_grad():
                check = torch.stack([losses(network, examples) for examples in checks]).sum(0)
            distributed.all_reduce(check)
            if rank == 0:
                save(network, args.out)
                print(
                    f"{elapsed_s / 60:.0f} min, step {step}: nats a phone, a frame and an edge "
                    f"{(totals[:3] / totals[3:]).numpy().round(3)} in training, "
                    f"{(check[:3] / check[3:]).numpy().round(3)} held out",
                    flush=True,
                )
            totals.zero_()
        if left <= 0:
            break


if __name__ == "__main__":
    main()
