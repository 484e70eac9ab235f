"""Stage 5, decide: says accept, ask or reject, by the odds, the risk and the budget."""
