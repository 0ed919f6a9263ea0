"""Fetch the files of the local models. Besides calls to the user's endpoint, this is the only traffic."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from triage_swarm.errors import UserError


class HubModel(NamedTuple):
    repo: str
    revision: str
    files: tuple[str, ...]

    def is_downloaded(self) -> bool:
        return all(self._cached(name) for name in self.files)

    def fetch(self) -> None:
        for name in self.files:
            self.path(name)

    def path(self, name: str) -> Path:
        """Return a file of the model, downloading it on first use."""
        return self._cached(name) or self._download(name)

    def _cached(self, name: str) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        found = try_to_load_from_cache(self.repo, name, revision=self.revision)
        return Path(found) if isinstance(found, str) else None

    def _download(self, name: str) -> Path:
        from huggingface_hub import constants, hf_hub_download

        # The native downloader reads the variable. The Python side has read it already, on import.
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        constants.HF_HUB_DISABLE_TELEMETRY = True
        print(f"Downloading {self.repo}/{name} (first use only)", file=sys.stderr, flush=True)
        try:
            return Path(hf_hub_download(self.repo, name, revision=self.revision))
        except Exception as error:
            raise UserError(
                f"the model {self.repo} is not on this machine and could not be downloaded from "
                f"huggingface.co ({error}). Connect once, or copy it into the folder that HF_HOME names."
            ) from error
