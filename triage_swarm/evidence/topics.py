"""Group the new tickets that report the same problem."""

from collections.abc import Sequence

import numpy as np

from triage_swarm.evidence.embeddings import Embedder
from triage_swarm.evidence.index import QUERIES_AT_ONCE, SCALE, EmbeddedTexts
from triage_swarm.evidence.ticket_text import Template, split_ticket
from triage_swarm.evidence.tickets import Ticket, id_order
from triage_swarm.evidence.vectors import Location

# The mean cosine, over all pairs, at which two groups become one. Judging by the mean, not by the
# closest pair, keeps A and C apart when each merely resembles B.
SAME_TOPIC = 0.7


def group_topics(
    tickets: Sequence[Ticket], embedder: Embedder, location: Location = None
) -> list[list[Ticket]]:
    """Put each ticket in one group. The order of `tickets` decides only the order of the result."""
    texts = [split_ticket(ticket) for ticket in tickets]
    template = Template(texts)
    vectors = EmbeddedTexts([template.remove(text).gist for text in texts], embedder, location).vectors
    groups = [[row] for row in sorted(range(len(tickets)), key=lambda row: id_order(tickets[row].id))]
    while len(groups) > 1 and len(merged := _merge(groups, vectors)) < len(groups):
        groups = merged
    return [[tickets[row] for row in group] for group in sorted(map(sorted, groups))]


def _merge(groups: list[list[int]], vectors: np.ndarray) -> list[list[int]]:
    """Let each group in turn join the earlier one that it is most like, if it is like enough."""
    sums = np.stack([vectors[group].sum(axis=0, dtype=np.float64) for group in groups])
    merged: list[list[int]] = []
    homes = np.zeros(len(groups), dtype=np.intp)
    sizes = np.zeros(len(groups))
    for start in range(0, len(groups), QUERIES_AT_ONCE):
        stop = start + QUERIES_AT_ONCE
        for number, products in enumerate(sums[start:stop] @ sums[:stop].T, start):
            group = groups[number]
            pairs = sizes[: len(merged)] * len(group)
            means = np.bincount(homes[:number], products[:number]) / pairs / SCALE**2
            home = int(means.argmax()) if means.max(initial=0) >= SAME_TOPIC else len(merged)
            if home == len(merged):
                merged.append([])
            merged[home] += group
            homes[number] = home
            sizes[home] += len(group)
    return merged
