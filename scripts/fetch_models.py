"""Download the embedding and entailment models ahead of their first use: `make models`."""

from triage_swarm.evidence.embeddings import MODEL as EMBEDDINGS
from triage_swarm.gate.nli import MODEL as ENTAILMENT

if __name__ == "__main__":
    for model in (EMBEDDINGS, ENTAILMENT):
        for name in model.files:
            model.path(name)
        print(f"{model.repo} is ready")
