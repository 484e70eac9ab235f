"""Train phone networks for a set time, all on the same batches, under a teacher or alone."""

import argparse
import itertools
import os
import time
from pathlib import Path

import torch
from torch import Tensor
from torch.utils.data import DataLoader

from training import losses, onnx_files, store
from training.batches import Batch, Batches, echoed
from training.corpora import is_held_out
from training.cuts import UNKNOWN
from training.network import ENCODERS, PhoneNetwork, fast_arithmetic

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
HEAD_ONLY_STEPS = 40  # from a random head, training everything collapses to blank
WARM_STEPS = 100
GUIDED_STEPS = 400  # a smaller teacher only shows where the spikes go
LABELS_UNDER_TEACHER = 0.5
N_REPORTS = 5 if DEVICE == "cuda" else 2
PACE_HELP = "the share of the full learning rate at the start and at the end; 1 is the most used"


def network_from(argument: str, dropout: float = 0.0) -> PhoneNetwork:
    """ENCODER starts from Whisper, and ENCODER=FILE from a .pt or .onnx file."""
    name, _, file = argument.partition("=")
    network = PhoneNetwork(ENCODERS[name], dropout)
    if not file:
        network.load_whisper()
    elif file.endswith(".onnx"):
        onnx_files.load_weights(network, Path(file))
    else:
        network.load_state_dict(torch.load(file))
    return network


class Student:
    def __init__(self, argument: str, dropout: float) -> None:
        self.name = argument.partition("=")[0]
        self.network = network_from(argument, dropout).to(DEVICE)
        self._step = 0 if "=" in argument else -HEAD_ONLY_STEPS
        self._weights = torch.tensor(losses.WEIGHTS, device=DEVICE)
        groups: dict[bool, list[Tensor]] = {False: [], True: []}
        for name, parameter in self.network.named_parameters():
            groups["head" in name or "filters" in name].append(parameter)
        self._optimiser = torch.optim.AdamW(
            [{"params": group} for group in groups.values()],
            betas=(0.9, 0.98),
            weight_decay=0.02,
            fused=True,
        )

    def learn(
        self, batch: Batch, taught: tuple[Tensor, ...] | None, is_outgrown: bool, pace: float
    ) -> None:
        with fast_arithmetic(DEVICE):
            outputs = self.network(batch.log_mels, batch.keep)
        loss = losses.against_labels(outputs, batch)
        if taught is not None:
            trust = min(max(1 - self._step / GUIDED_STEPS, 0), 1) if is_outgrown else 1
            loss = loss.lerp(
                LABELS_UNDER_TEACHER * loss + losses.against_teacher(outputs, taught), trust
            )
        self._optimiser.zero_grad()
        (loss @ self._weights / batch.ticks.numel()).backward()
        rate = self.network.encoder.rate * pace * min(max((self._step + 1) / WARM_STEPS, 0), 1)
        body, added = self._optimiser.param_groups
        body["lr"], added["lr"] = rate, 3 * rate if self._step >= 0 else 4e-3
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0, foreach=True)
        self._optimiser.step()
        self._step += 1

    def save(self, out: Path) -> None:
        weights = {name: tensor.half().cpu() for name, tensor in self.network.state_dict().items()}
        torch.save(weights, draft := out / f"{self.name}.tmp")
        draft.replace(out / f"{self.name}.pt")


def held_out_loss(network: PhoneNetwork, checks: list[Batch]) -> str:
    total, counts = torch.zeros(3), torch.zeros(3)
    was_training = network.training
    for batch in checks:
        with torch.no_grad(), fast_arithmetic(DEVICE):
            outputs = network.eval()(batch.log_mels)
        total += losses.against_labels(outputs, batch).cpu()
        n_known = int((batch.edges != UNKNOWN).sum())
        counts += torch.tensor([len(batch.phones), batch.ticks.numel(), n_known])
    network.train(was_training)
    return "{:.3f} nats a phone, {:.3f} a frame, {:.3f} an edge".format(*total / counts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("noise", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("networks", nargs="+", metavar="ENCODER[=FILE]", help=", ".join(ENCODERS))
    parser.add_argument("--teacher", metavar="ENCODER=FILE")
    parser.add_argument("--minutes", type=float, required=True)
    parser.add_argument("--batch-seconds", type=float, default=320)
    parser.add_argument("--pace", type=float, nargs=2, default=(1.5, 0), help=PACE_HELP)
    parser.add_argument("--dropout", type=float, default=0.0)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(args.seed)
    torch.backends.cudnn.enabled = False  # it plans each new length for seconds, and gains nothing
    teacher_width = ENCODERS[args.teacher.partition("=")[0]].width if args.teacher else 0
    widest = max(ENCODERS[name.partition("=")[0]].width for name in args.acoustic_model)
    is_outgrown = teacher_width < widest

    utterances = store.read(args.store, with_untranscribed=not is_outgrown)
    own = [one for one in utterances if not is_held_out(one.speaker)]
    others = [one for one in utterances if is_held_out(one.speaker)]
    batches = Batches(own, args.noise, args.batch_seconds, 1.0, args.seed)
    n_workers = max((os.cpu_count() or 2) - 2, 1)
    loader = iter(DataLoader(batches, None, num_workers=n_workers, pin_memory=DEVICE == "cuda"))
    held_out = Batches(others, args.noise, args.batch_seconds / 5, 0.75, 0)
    checks = [batch.to(DEVICE) for batch in itertools.islice(iter(held_out), 30)]
    students = [Student(argument, args.dropout) for argument in args.acoustic_model]
    teacher = network_from(args.teacher).to(DEVICE).eval() if args.teacher else None
    if teacher:
        print(f"teacher: {held_out_loss(teacher, checks)}", flush=True)

    began, n_reported = time.monotonic(), 0
    for step, batch in enumerate(echoed(one.to(DEVICE) for one in loader)):
        done = (time.monotonic() - began) / (60 * args.minutes)
        taught = None
        if teacher and not (is_outgrown and step > HEAD_ONLY_STEPS + GUIDED_STEPS):
            with torch.no_grad(), fast_arithmetic(DEVICE):
                taught = teacher(batch.log_mels)
        pace = min(max(args.pace[0] + done * (args.pace[1] - args.pace[0]), 0), 1)
        for student in students:
            student.learn(batch, taught, is_outgrown, pace)
        if done * N_REPORTS >= n_reported + 1:
            n_reported += 1
            for student in students:
                student.save(args.out)
                loss = held_out_loss(student.network, checks)
                print(f"step {step}, {student.name}: {loss}", flush=True)
        if done >= 1:
            break


if __name__ == "__main__":
    main()
