import numpy as np
from numpy.typing import NDArray

from uvplugin.search.graph import Graph

def search(
    graph: Graph, loglik: NDArray[np.float32], n_best: int, beam: float, max_tokens: int
) -> tuple[float, list[tuple[float, float, NDArray[np.int32], list[tuple[int, int]]]]]: ...
def best_scores(
    graph: Graph,
    loglik: NDArray[np.float32],
    bounds: NDArray[np.int32],
    depth: float,
    max_tokens: int,
    out: NDArray[np.float64],
) -> None: ...
