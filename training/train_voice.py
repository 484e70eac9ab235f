"""Train the voice network on top of a frozen phone network."""

import argparse
import functools
import multiprocessing
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy import linalg
from sklearn.cluster import KMeans
from torch import Tensor, nn
from torch.nn import functional

from training import onnx_files, voice_network
from training.network import fast_arithmetic
from training.voice_examples import EDGE, Batches, Take
from training.voice_network import N_BINS, N_DIRECTIONS, N_HIDDEN, N_REDUCED, N_SOUNDS, VoiceNetwork
from uvplugin.acoustic.features import N_MELS
from uvplugin.acoustic.model import PhoneModel
from uvplugin.acoustic.scores import SHARPNESS
from uvplugin.enrolled.word import STEPS_A_STATE

N_ANALYSED = 40  # batches for the discriminant analysis
N_CARRIED = 16
SHRINKAGE, CARRY_RIDGE = 0.03, 1e-3
WORD_STRIDE = 1000  # more states than a word has, so that one number names both
TRAINING_SHARPNESS = 40.0
USUAL_DISTANCE = 0.2
LENGTH_STEP = 512  # few lengths, so that oneDNN can reuse its kernels


class Batch(NamedTuple):
    """Takes end to end, with a row for each step."""

    reduced: Tensor
    pairs: Tensor
    words: Tensor
    is_enrolled: Tensor
    places: Tensor
    pitch_hz: Tensor


def analyse(network: VoiceNetwork, batches: Iterable[list[Take]]) -> None:
    """Keep the directions along which sounds differ most and takes of one sound least."""
    within, total, centres = torch.zeros(N_HIDDEN, N_HIDDEN), torch.zeros(N_HIDDEN, N_HIDDEN), []
    n_rows = 0
    for takes in batches:
        rows = torch.cat([torch.from_numpy(t.hidden[t.places >= 0]) for t in takes])
        names = np.concatenate([WORD_STRIDE * t.word + t.places[t.places >= 0] // 2 for t in takes])
        members = functional.one_hot(torch.tensor(np.unique(names, return_inverse=True)[1])).float()
        residuals = rows - members @ (members.T @ rows / members.sum(0)[:, None])
        within += residuals.T @ residuals
        total += (rows - rows.mean(0)).T @ (rows - rows.mean(0))
        centres.append(rows.mean(0))
        n_rows += len(rows)
    within += SHRINKAGE * within.diag().diag()
    ratios, vectors = linalg.eigh(total.double() / n_rows, within.double() / n_rows)
    kept = torch.tensor(vectors[:, ::-1][:, :N_REDUCED] / np.sqrt(ratios[-N_REDUCED:].mean()))
    network.centre[:] = torch.stack(centres).mean(0)
    network.scale[:] = (total.diag() / n_rows) ** -0.5
    network.reduction.weight[:] = kept.T / network.scale


def carry_over(network: VoiceNetwork, batches: Iterable[list[Take]], earlier: PhoneModel) -> None:
    """Correct the reduction, so that it gives from the new layers what it gave from the earlier."""
    gram, moment = torch.zeros(N_HIDDEN + 1, N_HIDDEN + 1), torch.zeros(N_HIDDEN + 1, N_REDUCED)
    for takes in batches:
        old = [voice_network.standardised_layers(earlier.run(take.log_mels)[1]) for take in takes]
        new = torch.from_numpy(np.vstack([take.hidden for take in takes]))
        rows = functional.pad((new - network.centre) * network.scale, (0, 1), value=1.0)
        gram += rows.T @ rows
        moment += rows.T @ (
            network.reduced(torch.from_numpy(np.vstack(old))) - network.reduced(new)
        )
    ridge = CARRY_RIDGE * gram[-1, -1] * torch.eye(len(gram))
    change = torch.linalg.solve((gram + ridge).double(), moment.double()).float()
    network.reduction.weight += change[:-1].T
    network.centre -= torch.linalg.pinv(network.reduction.weight) @ change[-1] / network.scale


def packed(network: VoiceNetwork, takes: list[Take]) -> Batch:
    lengths = torch.tensor([len(take.places) for take in takes])
    pairs = [voice_network.paired_frames(torch.from_numpy(t.log_mels)[None])[0] for t in takes]
    return Batch(
        network.reduced(torch.from_numpy(np.vstack([take.hidden for take in takes]))).bfloat16(),
        torch.cat(pairs).half(),
        torch.tensor([take.word for take in takes]).repeat_interleave(lengths),
        torch.tensor([take.is_enrolled for take in takes]).repeat_interleave(lengths),
        torch.from_numpy(np.concatenate([take.places for take in takes])),
        torch.from_numpy(np.concatenate([take.pitch_hz for take in takes])).float(),
    )


def write_batches(args: argparse.Namespace, network: VoiceNetwork, worker: int) -> None:
    """Each is a file, so that an interrupted run goes on where it stopped."""
    paths = [args.cache / f"{n}.batch" for n in range(worker, args.batches, args.workers)]
    if not (todo := [path for path in paths if not path.exists()]):
        return
    batches = Batches(1 + int(todo[0].stem), args.store, args.arabic, args.noise, args.model)
    for path in todo:
        torch.save(tuple(packed(network, batches.draw())), path.with_suffix(".tmp"))
        path.with_suffix(".tmp").replace(path)


def _padded(rows: Tensor) -> Tensor:
    return functional.pad(rows, (0, 0, 0, -len(rows) % LENGTH_STEP))[None].float()


def sound_loss(network: VoiceNetwork, batch: Batch) -> Tensor:
    """Each tested step must find its own place among all the enrolled words, or else silence.

    A margin, or a loss on whole words, makes it learn the training words at the cost of new ones.
    """
    with fast_arithmetic():
        reduced = functional.dropout(_padded(batch.reduced), 0.1)
        outputs = network.sound(reduced, _padded(batch.pairs))
    places = WORD_STRIDE * batch.words + batch.places / STEPS_A_STATE
    enrolled = batch.is_enrolled & (batch.places >= 0)
    tested = ~batch.is_enrolled & (batch.places != EDGE)
    states, members = places[enrolled].round().unique(return_inverse=True)
    directions, clarity, silence = (out[0, : len(places)] for out in outputs)
    means = torch.zeros(len(states), N_DIRECTIONS).index_add(0, members, directions[enrolled])
    distances = 1 - directions[tested] @ functional.normalize(means).T
    is_spoken = batch.places[tested, None] >= 0
    is_near = ((places[tested, None] - states).abs() <= 1.4) & is_spoken
    is_right = torch.cat([~is_spoken, is_near], 1)
    scores = TRAINING_SHARPNESS * torch.cat([silence[tested, None] / SHARPNESS, -distances], 1)
    losses = scores.logsumexp(1) - scores.masked_fill(~is_right, -1e4).logsumexp(1)
    weights = is_right.any(1) * torch.where(is_spoken[:, 0], 1.0, 0.3)
    # Clarity is the usual distance over the expected one.
    own = (distances.detach() + 2 * ~is_near).amin(1)[is_near.any(1)]
    known = clarity[tested][is_near.any(1)]
    clarity_loss = (known * own / USUAL_DISTANCE - known.log()).mean()
    return (losses * weights).sum() / weights.sum() + 0.1 * clarity_loss


def pitch_loss(network: VoiceNetwork, batch: Batch) -> Tensor:
    with fast_arithmetic():
        logits = network.pitch_logits(_padded(batch.pairs))[0, : len(batch.words)]
    semitones = 12 * torch.log2(batch.pitch_hz.clamp(min=1) / voice_network.LOWEST_HZ)
    away = torch.arange(N_BINS) - voice_network.BINS_A_SEMITONE * semitones[:, None]
    is_voiced = batch.pitch_hz[:, None] > 0
    targets = torch.cat([~is_voiced, is_voiced * (-0.5 * away**2).softmax(1)], 1)
    return functional.cross_entropy(logits, targets)


def train(
    branch: nn.Module,
    loss_of: Callable[[Batch], Tensor],
    batches: list[Batch],
    minutes: float,
    rate: float,
) -> None:
    optimiser = torch.optim.AdamW(branch.parameters(), betas=(0.9, 0.98), weight_decay=0.1)
    rng, began, recent = np.random.default_rng(0), time.monotonic(), []
    while (done := (time.monotonic() - began) / (60 * minutes)) < 1:
        optimiser.param_groups[0]["lr"] = rate * min(done / 0.03, 1, (1 - done) / 0.7)
        loss = loss_of(batches[rng.integers(len(batches))])
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(branch.parameters(), 1.0)
        optimiser.step()
        recent.append(loss.item())
        if len(recent) % 100 == 0:
            print(f"{done:.0%}, step {len(recent)}: loss {np.mean(recent[-100:]):.3f}", flush=True)


def cluster_sounds(network: VoiceNetwork, batches: list[Batch]) -> None:
    """The garbage model: a free loop over the usual sounds of speech."""
    spoken = []
    for batch in batches[:100]:
        directions = network.sound(batch.reduced[None].float(), batch.pairs[None].float())[0][0]
        spoken.append(directions[batch.places >= 0][::4].detach())
    centres = KMeans(N_SOUNDS, random_state=0).fit(torch.cat(spoken)).cluster_centers_
    network.sounds.weight[:] = functional.normalize(torch.tensor(centres))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("arabic", type=Path, help="the Arabic Speech Commands Dataset")
    parser.add_argument("noise", type=Path)
    parser.add_argument("model", type=Path, help="a folder with phones.onnx; gets voice.onnx")
    parser.add_argument("cache", type=Path, help="a folder for the batches, 6 MB each")
    parser.add_argument("--batches", type=int, default=1000)
    parser.add_argument("--minutes", type=float, default=4, help="pitch takes 3 times more")
    parser.add_argument("--rate", type=float, default=2.5e-3)
    parser.add_argument(
        "--start", type=Path, help="a model folder to go on from; its pitch is kept"
    )
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    network = VoiceNetwork()
    if args.start:
        onnx_files.load_weights(network, args.start / "voice.onnx")
    if not (analysis := args.cache / "analysis.pt").exists():
        source = Batches(0, args.store, args.arabic, args.noise, args.model)
        if args.start:
            carry_over(network, (source.draw() for _ in range(N_CARRIED)), PhoneModel(args.start))
        else:
            analyse(network, (source.draw() for _ in range(N_ANALYSED)))
        torch.save([network.centre, network.scale, network.reduction.weight.data], analysis)
    network.centre[:], network.scale[:], network.reduction.weight[:] = torch.load(analysis)
    with multiprocessing.Pool(args.workers) as pool:
        pool.map(functools.partial(write_batches, args, network), range(args.workers))
    batches = [Batch(*torch.load(args.cache / f"{n}.batch")) for n in range(args.batches)]
    loss_of = functools.partial(sound_loss, network)
    train(network.sound_branch, loss_of, batches, args.minutes, args.rate)
    if not args.start:
        loss_of = functools.partial(pitch_loss, network)
        train(network.pitch_branch, loss_of, batches, 3 * args.minutes, args.rate)
    cluster_sounds(network.eval(), batches)
    torch.save(network.state_dict(), args.model / "voice.pt")
    example = {"log_mels": torch.zeros(1, 200, N_MELS), "hidden": torch.zeros(1, 100, N_HIDDEN)}
    outputs = ["directions", "clarity", "silence", "garbage", "semitones", "voicing"]
    onnx_files.export(network, example, outputs, args.model / "voice.onnx", int8=True)


if __name__ == "__main__":
    main()
