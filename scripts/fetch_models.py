"""Download the embedding and entailment models ahead of their first use: `make models`."""

from triage_swarm.evidence.embeddings import MODEL as EMBEDDINGS
from triage_swarm.gate.nli import BASE, LARGE

if __name__ == "__main__":
    for model in (EMBEDDINGS, BASE.model, LARGE.model):
        model.fetch()
        print(f"{model.repo} is ready")
