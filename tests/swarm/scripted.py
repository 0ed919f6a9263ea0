"""Stand-ins for the local models that read tickets."""

import zlib

import numpy as np

from triage_swarm.agents.questions import TicketFact


class PlainReports:
    """Finds every ticket a bug report, with only `facts` besides. `match` scores it against a record."""

    def __init__(self, match=lambda ticket, record: 1.0, **facts):
        self._match = match
        self._facts = {fact.value: facts.get(fact.name, float(fact is TicketFact.BUG)) for fact in TicketFact}

    def score(self, pairs):
        return [
            self._facts[said] if said in self._facts else self._match(ticket, said) for ticket, said in pairs
        ]


class Unalike:
    """Gives each distinct text a vector that is far from the others."""

    name = "unalike"

    def embed(self, texts):
        rows = np.array([np.random.default_rng(zlib.crc32(text.encode())).normal(size=384) for text in texts])
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)
