import numpy as np
from numpy.typing import NDArray

def log_mel(
    samples: NDArray[np.float32],
    hop_samples: int,
    window: NDArray[np.float32],
    filters: NDArray[np.float32],
    filter_spans: NDArray[np.int32],
    floor: float,
    out: NDArray[np.float32],
) -> None: ...
def cepstra(
    log_mels: NDArray[np.float32], dct: NDArray[np.float32], out: NDArray[np.float32]
) -> None: ...
def with_deltas(x: NDArray[np.float32], out: NDArray[np.float32]) -> None: ...
