import numpy as np
from numpy.typing import NDArray

from uvplugin.search.graph import Graph

def search(
    graph: Graph,
    loglik: NDArray[np.float32],
    n_best: int,
    beam: float,
    max_tokens: int,
    floor: float,
) -> tuple[float, list[tuple[float, float, list[tuple[int, int]]]]]: ...
