"""The typed commands' verifier: a network that is monotone in all but its context inputs."""

import torch
from torch import Tensor, nn
from torch.nn import functional

N_DOUBTS, N_HIDDEN = 10, 24


class Monotone(nn.Linear):
    """Its first ``n_free`` inputs may count either way."""

    def __init__(self, n_in: int, n_out: int, n_free: int) -> None:
        super().__init__(n_in, n_out)
        self.n_free = n_free
        self.weight.data[:, n_free:].abs_().div_(2)

    def project(self) -> None:
        self.weight.data[:, self.n_free :].clamp_(min=0)


class Standard(nn.Module):
    def __init__(self, rows: Tensor) -> None:
        super().__init__()
        self.register_buffer("centre", rows.mean(0))
        self.register_buffer("scale", 1 / (rows.std(0) + 1e-3))

    def forward(self, rows: Tensor) -> Tensor:
        return (rows - self.centre) * self.scale


class VerifierNetwork(nn.Module):
    """Each word raises doubts. Their sums and maxima join the evidence on the whole.

    Only the last of that evidence, the lead over the closest rival, speaks against another command.
    """

    def __init__(self, evidence: Tensor, n_free: int, words: Tensor, n_word_free: int) -> None:
        """The rows of evidence give its scale."""
        super().__init__()
        self.standard, self.word_standard = Standard(evidence), Standard(words)
        self.word = Monotone(words.shape[1], N_DOUBTS, n_word_free)
        n_in = evidence.shape[1] + 2 * N_DOUBTS
        self.hidden = Monotone(n_in, N_HIDDEN, n_free)
        self.out = Monotone(n_in + N_HIDDEN, 2, n_free)
        self.rival = Monotone(n_free + 1, 1, n_free)
        self.register_buffer("bends", torch.tensor([1.0, -1.0]).repeat(N_HIDDEN // 2))

    def forward(self, evidence: Tensor, words: Tensor, is_word: Tensor | None = None) -> Tensor:
        """The log odds of "right" against each alternative."""
        doubts = functional.softplus(-self.word(self.word_standard(words)))
        if is_word is not None:
            doubts = doubts * is_word[..., None]
        pooled = torch.cat([doubts.sum(1), doubts.amax(1)], 1)
        whole = self.standard(evidence)
        rival = self.rival(torch.cat([whole[:, : self.rival.n_free], 3 * whole[:, -1:]], 1))
        x = torch.cat([whole, 1 - (1 + pooled).log()], 1)
        hidden = self.bends * functional.softplus(self.bends * self.hidden(x))
        return torch.cat([self.out(torch.cat([x, hidden], 1)), rival], 1)

    def project(self) -> None:
        for layer in (self.word, self.hidden, self.out, self.rival):
            layer.project()
