"""The file behind every recording: a header line, then one JSON line for each key."""

import json
import threading
from pathlib import Path
from typing import Any

from triage_swarm.errors import UserError, refuse_newer_format

FORMAT = 1


class RecordedLines:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.header: dict[str, Any] = {}
        self.used: set[str] = set()
        self._lines: dict[str, dict[str, Any]] = {}
        self._writing = threading.Lock()
        if path.exists():
            self._read()

    def get(self, key: str) -> dict[str, Any] | None:
        self.used.add(key)
        return self._lines.get(key)

    def __getitem__(self, key: str) -> dict[str, Any]:
        return self._lines[key]

    def add(self, key: str, line: dict[str, Any]) -> None:
        with self._writing:
            self.used.add(key)
            self._lines[key] = {"key": key, **line}
            with self.path.open("a", encoding="utf-8") as file:
                file.write(json.dumps(self._lines[key]) + "\n")

    def lines(self) -> list[dict[str, Any]]:
        return list(self._lines.values())

    def unused(self) -> set[str]:
        return self._lines.keys() - self.used

    def start_recording(self, header: dict[str, Any]) -> None:
        self.header = {"format": FORMAT, **header}
        self._rewrite()

    def prune(self) -> None:
        self._lines = {key: line for key, line in self._lines.items() if key in self.used}
        self._rewrite()

    def _read(self) -> None:
        # What follows the last line break is half a line from a recording that was killed, or nothing.
        complete = self.path.read_text(encoding="utf-8").split("\n")[:-1]
        try:
            self.header, *lines = map(json.loads, complete)
            refuse_newer_format(self.path, self.header["format"], FORMAT)
            self._lines = {line["key"]: line for line in lines}
        except (ValueError, KeyError, TypeError) as error:
            raise UserError(
                f"{self.path} is not a recording ({error}); restore it or record again"
            ) from error

    def _rewrite(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        in_order = [self.header, *(self._lines[key] for key in sorted(self._lines))]
        draft = self.path.with_suffix(".tmp")
        draft.write_text("".join(json.dumps(line) + "\n" for line in in_order), encoding="utf-8")
        draft.replace(self.path)
