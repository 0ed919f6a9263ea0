"""What every eval has in common. An eval is a folder with three modules:

__init__.py     QUESTION; if need be, `add_arguments(parser)` and ALSO_WRITES. It imports nothing slow.
experiment.py   `run(args) -> Output`
figures.py      `figures(result) -> Findings`, which the terminal and the page both draw
"""

import shlex
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from triage_swarm.agents.endpoint import Endpoint
from triage_swarm.agents.model import ModelFault
from triage_swarm.errors import UserError
from triage_swarm.graph.run import Run
from triage_swarm.replay.recording import Recording
from triage_swarm.report.page import Scene


class Result(BaseModel):
    """What `--json` prints. Each eval adds its own fields."""

    format: int = 1
    recording: dict[str, Any] = {}


@dataclass
class Output:
    result: Result
    recording: Recording
    # For `--out`: runs for the trace, one or two of them to draw hop by hop, and other files by name.
    runs: Sequence[Run] = ()
    scene: Scene | None = None
    files: Mapping[str, str] = field(default_factory=dict)
    # Makes the exit status 1.
    failed: bool = False


@contextmanager
def open_recording(args: Namespace, own_input: Sequence[str] = ()) -> Iterator[Recording]:
    """Replay or record, as `args` say. `own_input` is the option, if any, that replaces shipped material."""
    if args.record and own_input and not args.cassettes:
        raise UserError(f"recording with {own_input[0]} would drop shipped replies; add --cassettes DIR")
    endpoint = Endpoint.from_environment() if args.record else None
    recording = Recording(args.eval, args.cassettes, endpoint, args.live_checks)
    if own_input or args.cassettes:
        recording.command += " " + shlex.join([*own_input, "--cassettes", str(args.cassettes or "DIR")])
    try:
        with recording.playing():
            yield recording
    except ModelFault as fault:
        raise UserError(f"{fault}, and this eval needs every reply. Record from another model.") from None
    if args.record:
        recording.prune()
