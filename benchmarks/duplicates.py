"""Measure duplicate search. docs/duplicates.md has the results.

    python benchmarks/duplicates.py accuracy FOLDER    against links made by people, beside TF-IDF
    python benchmarks/duplicates.py scale FOLDER       3,000 and 30,000 past tickets, then a second run

FOLDER holds history.csv, inbox.csv and truth.csv (`id`, and `duplicate_of` with ids joined by ";").
The baseline needs scikit-learn.
"""

import argparse
import csv
import resource
import tempfile
import time
import zlib
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from triage_swarm.evidence.embeddings import DIMENSIONS, LocalEmbedder
from triage_swarm.evidence.exports import read_export
from triage_swarm.evidence.index import best_rows
from triage_swarm.evidence.similar import find_similar
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.evidence.topics import group_topics
from triage_swarm.evidence.vectors import default_location


def accuracy(folder: Path, inbox: list[Ticket], history: list[Ticket], index: str | Path) -> None:
    with (folder / "truth.csv").open(newline="", encoding="utf-8") as file:
        truth = {
            row["id"]: set(row["duplicate_of"].replace(";", " ").split()) for row in csv.DictReader(file)
        }
    found = find_similar(inbox, history, LocalEmbedder(), 10, index)
    undated = [ticket.model_copy(update={"resolved": None}) for ticket in history]
    rankings = {
        "TF-IDF": tfidf_ranking(inbox, history),
        "similar": {name: [candidate.id for candidate in best] for name, best in found.items()},
        "similar, no closing dates": {
            name: [candidate.id for candidate in best]
            for name, best in find_similar(inbox, undated, LocalEmbedder(), 5, index).items()
        },
    }
    linked = [ticket.id for ticket in inbox if truth[ticket.id]]
    unlinked = [ticket.id for ticket in inbox if not truth[ticket.id]]
    held_out = {*linked[2::3], *unlinked[2::3]}
    for part, names in {"all": set(truth), "every third ticket (held out from tuning)": held_out}.items():
        duplicates = names.intersection(linked)
        print(f"{part}: {len(names)} tickets, {len(duplicates)} of them duplicates")
        for method, ranking in rankings.items():
            for top in (1, 3, 5):
                hits = sum(bool(truth[name].intersection(ranking[name][:top])) for name in duplicates)
                print(f"  {method}, original in top {top}: {rate(hits, len(duplicates))}")
        likely = {name: found[name][0].id for name in names if found[name] and found[name][0].likely}
        right = sum(original in truth[name] for name, original in likely.items())
        alarms = len(likely.keys() - duplicates)
        print(f"  likely: precision {rate(right, len(likely))}, recall {rate(right, len(duplicates))}")
        print(f"  likely, on tickets with no link: {rate(alarms, len(names - duplicates))}")
        regressions = sum(candidate.possible_regression for name in names for candidate in found[name])
        print(f"  possible regressions, which are not counted as likely: {regressions}")


def tfidf_ranking(inbox: list[Ticket], history: list[Ticket]) -> dict[str, list[str]]:
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words="english")
    # The title counts three times here too, which makes the baseline stronger.
    new, past = ([f"{t.title} {t.title} {t.text}" for t in tickets] for tickets in (inbox, history))
    stored = vectorizer.fit_transform(past)
    cosines = (vectorizer.transform(new) @ stored.T).toarray()
    ranking = {}
    for ticket, scores in zip(inbox, cosines, strict=True):
        older = [not (old.created and ticket.created) or old.created < ticket.created for old in history]
        ranking[ticket.id] = [history[row].id for row in best_rows(scores * older, 5)]
    return ranking


def rate(hits: int, total: int) -> str:
    from scipy.stats import binomtest

    if not total:
        return "none"
    low, high = binomtest(hits, total).proportion_ci(method="wilson")
    return f"{hits}/{total} = {hits / total:.1%} ({low:.0%} to {high:.0%})"


class RandomEmbedder:
    """Costs next to nothing, so that what is timed is everything but the model."""

    name = "random"
    embedded = 0

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        self.embedded += len(texts)
        seeds = (zlib.crc32(text.encode()) for text in texts)
        vectors = np.array([np.random.default_rng(seed).normal(size=DIMENSIONS) for seed in seeds])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def scale(inbox: list[Ticket], history: list[Ticket]) -> None:
    def copies(tickets: list[Ticket], count: int, prefix: str) -> list[Ticket]:
        return [
            ticket.model_copy(update={"id": f"{prefix}-{n}", "title": f"{ticket.title} {prefix}{n}"})
            for n, ticket in enumerate(islice(cycle(tickets), count))
        ]

    for size in (100, 1000):
        new, past = copies(inbox, size, "new"), copies(history, 30 * size, "old")
        with tempfile.TemporaryDirectory() as index:
            for run, known in (("first run", past), ("with 10 more", past + copies(history, 10, "more"))):
                embedder, start = RandomEmbedder(), time.process_time()
                find_similar(new, known, embedder, 10, index)
                group_topics(new, embedder, index)
                seconds = time.process_time() - start
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
                print(
                    f"{size:,} new, {len(known):,} past, {run}: {seconds:.1f} s of CPU, "
                    f"{embedder.embedded:,} embedded, peak {peak:.0f} MiB"
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["accuracy", "scale"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--index", default=default_location(), help="where `accuracy` keeps its vectors")
    args = parser.parse_args()
    inbox, history = (read_export(args.folder / name).tickets for name in ("inbox.csv", "history.csv"))
    if args.measure == "accuracy":
        accuracy(args.folder, inbox, history, args.index)
    else:
        scale(inbox, history)


if __name__ == "__main__":
    main()
