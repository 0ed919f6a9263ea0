"""report.html: one file that fetches nothing."""

import html
from collections.abc import Sequence

from pydantic import BaseModel

from triage_swarm.graph.run import Run


def eval_page(name: str, result: BaseModel, runs: Sequence[Run]) -> str:
    title, figures = html.escape(name), html.escape(result.model_dump_json(indent=1))
    return f'<!doctype html><meta charset="utf-8"><title>{title}</title><h1>{title}</h1><pre>{figures}</pre>'
