"""How `run` and `review` talk: held.json lists what waits, and reviews.jsonl logs each decision."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from triage_swarm.errors import UserError, refuse_newer_format
from triage_swarm.graph.review import Held, Review
from triage_swarm.report.files import write_whole

FORMAT = 1
HELD, REVIEWS = "held.json", "reviews.jsonl"


def write_held(held: Sequence[Held], folder: Path) -> None:
    if held:
        listing = {"format": FORMAT, "held": [each.model_dump(mode="json") for each in held]}
        write_whole({HELD: json.dumps(listing, indent=1)}, folder)
    else:
        (folder / HELD).unlink(missing_ok=True)


def read_undecided(folder: Path) -> list[Held]:
    if not folder.is_dir():
        raise UserError(f"there is no run in {folder}; name its folder with --out")
    if not (folder / HELD).exists():
        return []
    try:
        held = [Held.model_validate(each) for each in _stored((folder / HELD).read_bytes())["held"]]
    except (ValueError, LookupError, TypeError) as error:
        raise UserError(f"{folder / HELD} is damaged; repeat the `run` command to write it again") from error
    decided = {review.id for review in read_reviews(folder)}
    return [each for each in held if each.id not in decided]


def add_review(review: Review, folder: Path) -> None:
    with (folder / REVIEWS).open("a", encoding="utf-8") as file:
        file.write(json.dumps({"format": FORMAT, **review.model_dump()}) + "\n")


def read_reviews(folder: Path) -> list[Review]:
    path = folder / REVIEWS
    lines = path.read_bytes().splitlines() if path.exists() else []
    try:
        return [Review.model_validate(_stored(line)) for line in lines if line.strip()]
    except (ValueError, LookupError, TypeError) as error:
        raise UserError(
            f"{path} has a line that is not a review decision; remove it and decide again"
        ) from error


def _stored(text: bytes) -> Any:
    value = json.loads(text)
    refuse_newer_format("a review file of this run", value["format"], FORMAT)
    return value
