"""What the phone network is trained towards: the labels, and a teacher's doubts."""

import torch
from torch import Tensor
from torch.nn import functional

from training.batches import Batch
from training.cuts import UNKNOWN
from uvplugin.acoustic.phones import NO_PHONE

WEIGHTS = (1.0, 0.28, 0.15)  # of CTC, frames and edges
TEMPERATURE = 2.0


def against_labels(outputs: tuple[Tensor, ...], batch: Batch) -> Tensor:
    """Sums of the CTC, frame and edge losses, over the examples that have a transcript."""
    ctc, frames, edges = outputs[:3]
    lengths = torch.full_like(batch.n_phones, ctc.shape[1])
    of_edges = functional.binary_cross_entropy_with_logits(edges, batch.edges, reduction="none")
    each = [
        functional.ctc_loss(
            ctc.transpose(0, 1), batch.phones, lengths, batch.n_phones, 0, "none", True
        ),
        -frames.gather(2, batch.ticks[..., None]).sum((1, 2)),
        (of_edges * (batch.edges != UNKNOWN)).sum((1, 2)),
    ]
    return (torch.stack(each) * batch.is_transcribed).sum(1)


def against_teacher(outputs: tuple[Tensor, ...], taught: tuple[Tensor, ...]) -> Tensor:
    """The same three sums. Softening keeps the order of the rivals, which verification reads."""
    phones = [
        functional.kl_div(
            (own / TEMPERATURE).log_softmax(-1),
            (target / TEMPERATURE).log_softmax(-1),
            reduction="sum",
            log_target=True,
        )
        for own, target in zip(outputs[:2], taught[:2], strict=True)
    ]
    is_spoken = 1 - taught[1][..., NO_PHONE, None].exp()
    edges = functional.binary_cross_entropy_with_logits(
        outputs[2] / TEMPERATURE, (taught[2] / TEMPERATURE).sigmoid(), is_spoken, reduction="sum"
    )
    return TEMPERATURE**2 * torch.stack([*phones, edges])
