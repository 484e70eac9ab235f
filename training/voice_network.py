"""The voice network: from the phone network's hidden layers to what own-voice models compare."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.network import N_LAYERS, WIDTH, normalised
from uvplugin.acoustic.features import N_MELS, STRIDE, Frames
from uvplugin.acoustic.scores import SHARPNESS

N_HIDDEN = (N_LAYERS + 1) * WIDTH
N_REDUCED, N_DIRECTIONS, N_SOUNDS = 320, 128, 256
SOUND_WIDTH, PITCH_WIDTH = 256, 160
PITCH_BANDS = 56
LOWEST_HZ, BINS_A_SEMITONE, N_BINS = 55.0, 2, 84


def standardised_layers(hidden: Frames) -> Frames:
    return _standardised(torch.from_numpy(hidden)[None])[0].numpy()


def _standardised(hidden: Tensor) -> Tensor:
    return functional.layer_norm(hidden.reshape(1, -1, N_LAYERS + 1, WIDTH), [WIDTH]).flatten(2)


def paired_frames(log_mels: Tensor) -> Tensor:
    return normalised(log_mels).reshape(1, -1, STRIDE * N_MELS)


class Block(nn.Module):
    """A residual convolution over three steps that lie ``reach`` apart."""

    def __init__(self, width: int, reach: int) -> None:
        super().__init__()
        self.reach = reach
        self.norm = nn.LayerNorm(width)
        self.wide = nn.Linear(3 * width, width)
        self.out = nn.Linear(width, width)
        self.dropout = nn.Dropout(0.1)

    def forward(self, x: Tensor) -> Tensor:
        y, n = functional.pad(self.norm(x), (0, 0, self.reach, self.reach)), self.reach
        taps = torch.cat([y[:, : -2 * n], y[:, n:-n], y[:, 2 * n :]], -1)
        return x + self.out(self.dropout(functional.gelu(self.wide(taps))))


class VoiceNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        # Set by discriminant analysis and by clustering, not by gradients.
        self.register_buffer("centre", torch.zeros(N_HIDDEN))
        self.register_buffer("scale", torch.ones(N_HIDDEN))
        self.reduction = nn.Linear(N_HIDDEN, N_REDUCED, bias=False).requires_grad_(False)
        self.sounds = nn.Linear(N_DIRECTIONS, N_SOUNDS, bias=False).requires_grad_(False)
        self.sound_branch = nn.Sequential(
            nn.Linear(N_REDUCED + STRIDE * N_MELS, SOUND_WIDTH),
            *(Block(SOUND_WIDTH, 1) for _ in range(3)),
            nn.Linear(SOUND_WIDTH, N_DIRECTIONS + 2),
        )
        self.pitch_branch = nn.Sequential(
            nn.Linear(STRIDE * PITCH_BANDS, PITCH_WIDTH),
            *(Block(PITCH_WIDTH, reach) for reach in (1, 1, 2, 4, 8)),
            nn.Linear(PITCH_WIDTH, 1 + N_BINS),
        )

    def reduced(self, standardised: Tensor) -> Tensor:
        return self.reduction((standardised - self.centre) * self.scale)

    def sound(self, reduced: Tensor, pairs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """A unit direction, how much its distances count, and the score of silence."""
        out = self.sound_branch(torch.cat([reduced, 2 * pairs], -1)).float()
        directions = functional.normalize(
            out[..., 2:] + reduced[..., :N_DIRECTIONS].float(), dim=-1
        )
        return directions, 2 * torch.sigmoid(out[..., 0]), 4 * out[..., 1] - 5

    def pitch_logits(self, pairs: Tensor) -> Tensor:
        """Unvoiced first, then the bins."""
        low = pairs.reshape(pairs.shape[0], -1, STRIDE, N_MELS)[..., :PITCH_BANDS]
        return self.pitch_branch(5 * (low - low.mean(-1, keepdim=True) * 0.8).flatten(2)).float()

    def forward(self, log_mels: Tensor, hidden: Tensor) -> tuple[Tensor, ...]:
        """The fields of ``uvplugin.acoustic.voice.VoiceFrames``."""
        pairs = paired_frames(log_mels)
        directions, clarity, silence = self.sound(self.reduced(_standardised(hidden)), pairs)
        garbage = SHARPNESS * (self.sounds(directions).amax(-1) - 1)
        odds = self.pitch_logits(pairs).softmax(-1)[..., 1:]
        bins = torch.arange(N_BINS)
        near = odds * ((bins - odds.argmax(-1, keepdim=True)).abs() <= 2 * BINS_A_SEMITONE)
        voicing = near.sum(-1)
        semitones = (near * bins).sum(-1) / (voicing + 1e-9) / BINS_A_SEMITONE
        return directions, clarity, silence, garbage, semitones, voicing
