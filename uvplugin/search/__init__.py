"""Finds the best paths through a graph of states, given a matrix of scores."""
