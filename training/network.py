"""The phone network: Whisper's encoder under a CTC head, a frame head and a head for edges."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from uvplugin.acoustic.features import N_MELS
from uvplugin.acoustic.phones import PHONES
from uvplugin.acoustic.scores import N_EDGES

HEAD_WIDTH, MAX_FRAMES, REACH = 64, 1500, 4
LN_10 = 2.302585


class Encoder(NamedTuple):
    name: str
    width: int
    n_layers: int
    rate: float  # of learning
    is_pooled: bool = False  # the layers between the first and the last take two steps as one


ENCODERS = {
    "tiny": Encoder("openai/whisper-tiny.en", 384, 4, 4e-4),
    "base": Encoder("openai/whisper-base.en", 512, 6, 3e-4),
    "small": Encoder("openai/whisper-small.en", 768, 12, 1.5e-4),
}
ENCODERS |= {f"{name}-pooled": ENCODERS[name]._replace(is_pooled=True) for name in ("tiny", "base")}
WIDTH, N_LAYERS = ENCODERS["tiny"].width, ENCODERS["tiny"].n_layers


def attend(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    """Spelt out: on a CPU this is faster in bfloat16 than the fused operator."""
    q, k, v = (x.unflatten(2, (-1, HEAD_WIDTH)).transpose(1, 2) for x in (q, k, v))
    return (((q * HEAD_WIDTH**-0.5) @ k.transpose(2, 3)).softmax(-1) @ v).transpose(1, 2).flatten(2)


class ExportedAttention(torch.autograd.Function):
    """onnxruntime's own operator, which takes less memory on long speech."""

    @staticmethod
    def forward(context: Any, q: Tensor, k: Tensor, v: Tensor, n_heads: int) -> Tensor:
        return attend(q, k, v)

    @staticmethod
    def symbolic(graph: Any, q: Any, k: Any, v: Any, n_heads: int) -> Any:
        attended = graph.op("com.microsoft::MultiHeadAttention", q, k, v, num_heads_i=n_heads)
        return attended.setType(q.type())


class Layer(nn.Module):
    """Whisper's, with a filter along time for each channel, so that its MLP sees 0.18 s."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.n_heads = width // HEAD_WIDTH
        self.self_attn_layer_norm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width)
        self.out_proj = nn.Linear(width, width)
        self.final_layer_norm = nn.LayerNorm(width)
        self.filters = nn.Parameter(torch.zeros(width, 1, 1, 2 * REACH + 1))
        self.fc1 = nn.Linear(width, 4 * width)
        self.fc2 = nn.Linear(4 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        qkv = self.qkv(self.self_attn_layer_norm(x)).split(self.n_heads * HEAD_WIDTH, -1)
        is_export = torch.onnx.is_in_onnx_export()
        attended = ExportedAttention.apply(*qkv, self.n_heads) if is_export else attend(*qkv)
        x = x + self.dropout(self.out_proj(attended))
        y = self.final_layer_norm(x)
        image = y[:, None].permute(0, 3, 1, 2)
        near = functional.conv2d(
            image, self.filters, padding=(0, REACH), groups=self.fc1.in_features
        )
        y = y + near.permute(0, 2, 3, 1)[:, 0]
        return x + self.dropout(self.fc2(functional.gelu(self.fc1(y))))


class Convolution(nn.Linear):
    """Three frames wide, as a matrix product, which quantises and runs better."""

    def __init__(self, n_in: int, n_out: int, stride: int) -> None:
        super().__init__(3 * n_in, n_out)
        self.stride = stride

    def forward(self, x: Tensor) -> Tensor:
        x, step = functional.pad(x, (0, 0, 1, 1)), self.stride
        taps = torch.cat([x[:, :-2:step], x[:, 1:-1:step], x[:, 2::step]], -1)
        return functional.gelu(functional.linear(taps, self.weight, self.bias))


def fast_arithmetic(device: str = "cpu") -> torch.autocast:
    """bfloat16 where the processor has it. Elsewhere it is slower than float32."""
    has_it = device == "cuda" or torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return torch.autocast(device, torch.bfloat16, has_it)


def normalised(log_mels: Tensor) -> Tensor:
    """Whisper's scale and 80 dB range, with the loudest bin always at one level."""
    relative = (log_mels - log_mels.amax((1, 2), keepdim=True)) / LN_10
    return relative.clamp(min=-8) / 4 + 1.25


class PhoneNetwork(nn.Module):
    def __init__(self, encoder: Encoder, dropout: float = 0.0) -> None:
        super().__init__()
        self.encoder, width = encoder, encoder.width
        self.conv1 = Convolution(N_MELS, width, 1)
        self.conv2 = Convolution(width, width, 2)
        self.layers = nn.ModuleList(Layer(width, dropout) for _ in range(encoder.n_layers))
        self.layer_norm = nn.LayerNorm(width)
        self.heads = nn.Linear(width, 2 * len(PHONES))
        self.edge_head = nn.Linear(width, N_EDGES)
        angles = torch.arange(MAX_FRAMES)[:, None] * 1e4 ** -torch.linspace(0, 1, width // 2)
        positions = torch.cat([angles.sin(), angles.cos()], 1)
        self.register_buffer("positions", positions.half(), persistent=False)

    def forward(self, log_mels: Tensor, keep: Tensor | None = None) -> tuple[Tensor, ...]:
        """Log posteriors, log odds of edges, and every layer's output, one frame for every two.

        ``keep`` masks the input.
        """
        x = normalised(log_mels)
        hidden = [self.conv2(self.conv1(x if keep is None else x * keep))]
        x = hidden[0] + self.positions[: hidden[0].shape[1]].float()
        first, *middle, last = self.layers
        hidden.append(x := first(x))
        if self.encoder.is_pooled:
            before = y = (x[:, ::2] + torch.cat([x[:, 1:], x[:, -1:]], 1)[:, ::2]) / 2
            for layer in middle:
                change = (y := layer(y)) - before
                hidden.append(x + torch.stack([change, change], 2).flatten(1, 2)[:, : x.shape[1]])
        else:
            for layer in middle:
                hidden.append(layer(hidden[-1]))
        hidden.append(x := last(hidden[-1]))
        ctc, frames = self.heads(x := self.layer_norm(x)).float().split(len(PHONES), -1)
        outputs = ctc.log_softmax(-1), frames.log_softmax(-1), self.edge_head(x).float()
        return outputs if self.training else (*outputs, torch.cat(hidden, -1))

    def load_whisper(self) -> None:
        from transformers import WhisperModel

        weights = WhisperModel.from_pretrained(self.encoder.name).encoder.state_dict()
        for name in ("conv1.weight", "conv2.weight"):
            weights[name] = weights[name].transpose(1, 2).flatten(1)
        for layer in (f"layers.{i}" for i in range(len(self.layers))):
            weights[f"{layer}.self_attn.k_proj.bias"] = torch.zeros(self.heads.in_features)
            for part in ("weight", "bias"):
                *qkv, out = (
                    weights[f"{layer}.self_attn.{name}_proj.{part}"]
                    for name in ("q", "k", "v", "out")
                )
                weights[f"{layer}.qkv.{part}"] = torch.cat(qkv)
                weights[f"{layer}.out_proj.{part}"] = out
        self.load_state_dict({n: weights.get(n, own) for n, own in self.state_dict().items()})
