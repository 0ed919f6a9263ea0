"""Evals: inject a fault, run the graph, score the trace."""
