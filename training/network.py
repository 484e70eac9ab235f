"""The phone network: the encoder of Whisper tiny.en under a CTC head and a frame head."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from uvplugin.acoustic.features import N_MELS
from uvplugin.acoustic.phones import PHONES

ENCODER = "openai/whisper-tiny.en"
WIDTH, N_HEADS, N_LAYERS, MAX_FRAMES = 384, 6, 4, 1500
LN_10 = 2.302585


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.self_attn_layer_norm = nn.LayerNorm(WIDTH)
        self.qkv = nn.Linear(WIDTH, 3 * WIDTH)
        self.out_proj = nn.Linear(WIDTH, WIDTH)
        self.final_layer_norm = nn.LayerNorm(WIDTH)
        self.fc1 = nn.Linear(WIDTH, 4 * WIDTH)
        self.fc2 = nn.Linear(4 * WIDTH, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        qkv = self.qkv(self.self_attn_layer_norm(x))
        q, k, v = qkv.reshape(x.shape[0], -1, 3, N_HEADS, 64).permute(2, 0, 3, 1, 4).unbind()
        # Spelt out: on a CPU this is faster in bfloat16 than the fused operator.
        attended = ((q * 0.125) @ k.transpose(2, 3)).softmax(-1) @ v
        x = x + self.out_proj(attended.transpose(1, 2).flatten(2))
        return x + self.fc2(functional.gelu(self.fc1(self.final_layer_norm(x))))


class Convolution(nn.Linear):
    """Three frames wide, as a matrix product, which quantises and runs better."""

    def __init__(self, n_in: int, stride: int) -> None:
        super().__init__(3 * n_in, WIDTH)
        self.stride = stride

    def forward(self, x: Tensor) -> Tensor:
        x, step = functional.pad(x, (0, 0, 1, 1)), self.stride
        taps = torch.cat([x[:, :-2:step], x[:, 1:-1:step], x[:, 2::step]], -1)
        return functional.gelu(functional.linear(taps, self.weight, self.bias))


def normalised(log_mels: Tensor) -> Tensor:
    """Whisper's scale and 80 dB range, with the loudest bin always at one level."""
    relative = (log_mels - log_mels.amax((1, 2), keepdim=True)) / LN_10
    return relative.clamp(min=-8) / 4 + 1.25


class PhoneNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1 = Convolution(N_MELS, 1)
        self.conv2 = Convolution(WIDTH, 2)
        self.layers = nn.ModuleList(Layer() for _ in range(N_LAYERS))
        self.layer_norm = nn.LayerNorm(WIDTH)
        self.heads = nn.Linear(WIDTH, 2 * len(PHONES))
        angles = torch.arange(MAX_FRAMES)[:, None] * 1e4 ** -torch.linspace(0, 1, WIDTH // 2)
        positions = torch.cat([angles.sin(), angles.cos()], 1)
        self.register_buffer("positions", positions.half(), persistent=False)

    def forward(self, log_mels: Tensor, keep: Tensor | None = None) -> tuple[Tensor, ...]:
        """Log posteriors of both heads, and every layer's output, one frame for every two.

        ``keep`` masks the input.
        """
        x = normalised(log_mels)
        hidden = [self.conv2(self.conv1(x if keep is None else x * keep))]
        x = hidden[0] + self.positions[: hidden[0].shape[1]].float()
        for layer in self.layers:
            hidden.append(x := layer(x))
        ctc, frames = self.heads(self.layer_norm(x)).float().split(len(PHONES), -1)
        return ctc.log_softmax(-1), frames.log_softmax(-1), torch.cat(hidden, -1)

    def load_whisper(self) -> None:
        from transformers import WhisperModel

        weights = WhisperModel.from_pretrained(ENCODER).encoder.state_dict()
        for name in ("conv1.weight", "conv2.weight"):
            weights[name] = weights[name].transpose(1, 2).flatten(1)
        for layer in (f"layers.{i}" for i in range(N_LAYERS)):
            weights[f"{layer}.self_attn.k_proj.bias"] = torch.zeros(WIDTH)
            for part in ("weight", "bias"):
                *qkv, out = (
                    weights[f"{layer}.self_attn.{name}_proj.{part}"]
                    for name in ("q", "k", "v", "out")
                )
                weights[f"{layer}.qkv.{part}"] = torch.cat(qkv)
                weights[f"{layer}.out_proj.{part}"] = out
        own = self.state_dict()
        self.load_state_dict({n: own[n] if n.startswith("heads") else weights[n] for n in own})
