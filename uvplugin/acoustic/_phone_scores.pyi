import numpy as np
from numpy.typing import NDArray

def phone_scores(
    loglik: NDArray[np.float32], segments: NDArray[np.int32], out: NDArray[np.float64]
) -> None: ...
