"""Train the speech detector: a small causal GRU that says, every 20 ms, if someone is talking."""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training import onnx_files, store
from training.corpora import is_held_out
from training.examples import Examples
from uvplugin.acoustic.features import N_MELS, POWER_FLOOR, STRIDE
from uvplugin.vad.detector import DELAY_STEPS, N_STATE

N_FRAMES, N_STREAMS = 600, 48


class DetectorNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.shape = nn.Linear(STRIDE * N_MELS + 1, N_STATE)
        self.gru = nn.GRU(N_STATE, N_STATE, batch_first=True)
        self.head = nn.Linear(N_STATE, 1)

    def forward(self, log_mels: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        x = log_mels.reshape(log_mels.shape[0], -1, STRIDE * N_MELS)
        level = x.amax(-1, keepdim=True)
        x = torch.cat([(x - level).clamp(min=-16) / 4 + 1.5, level / 4 + 2], -1)
        hidden, state = self.gru(self.shape(x).relu(), state)
        return self.head(hidden)[..., 0], state


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("noise", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--examples", type=int, default=6000)
    parser.add_argument("--steps", type=int, default=2000)
    args = parser.parse_args()
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    utterances = [u for u in store.read(args.store) if not is_held_out(u.speaker)]
    examples = Examples(rng, utterances, args.noise, noise_only=0.15, over_talk=0)
    drawn = [examples.draw(N_FRAMES, 1.25, max_pause_ticks=300) for _ in range(args.examples)]
    log_mels = torch.from_numpy(np.stack([example.log_mels for example in drawn]))
    speech = torch.from_numpy(np.stack([example.ticks[::STRIDE] > 0 for example in drawn])).float()
    speech = functional.pad(speech, (DELAY_STEPS, -DELAY_STEPS))

    network = DetectorNetwork()
    optimiser = torch.optim.AdamW(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, args.steps, pct_start=0.1)
    state = torch.zeros(1, N_STREAMS, N_STATE)
    for step in range(args.steps):
        chosen = torch.randint(len(drawn), (N_STREAMS,))
        gain = torch.empty(N_STREAMS, 1, 1).uniform_(-12, 3)  # -52 to +13 dB
        # Half the streams go on from the last batch, as a microphone's state never restarts.
        state = state.detach() * torch.randint(2, (1, N_STREAMS, 1))
        logits, state = network((log_mels[chosen] + gain).clamp(min=np.log(POWER_FLOOR)), state)
        loss = functional.binary_cross_entropy_with_logits(logits, speech[chosen])
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        schedule.step()
        if step % 250 == 249:
            print(f"step {step + 1}: {loss.item():.3f} nats a frame in training", flush=True)
    example = {"log_mels": torch.zeros(1, 8, N_MELS), "state": torch.zeros(1, 1, N_STATE)}
    outputs = ["log_odds", "next_state"]
    onnx_files.export(network, example, outputs, args.model / "detector.onnx", int8=False)


if __name__ == "__main__":
    main()
