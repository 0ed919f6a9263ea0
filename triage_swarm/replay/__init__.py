"""Offline replay of recorded model replies, embeddings and entailment scores."""
