"""Keep vectors in Chroma, so that each text is embedded once, and ask it for the nearest ones.

A vector is filed under a digest of its text, in a collection for its model. So an entry never goes
stale, any number of corpora can share a location, and no ticket's words are stored.
"""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from triage_swarm.errors import DOTENV_NOT_UTF8, UserError, os_problem
from triage_swarm.evidence.embeddings import Embedder

FORMAT_VERSION = 1
# Under Chroma's limit for one call. An interrupted run keeps the batches that it finished.
BATCH = 4000
LOCK_SECONDS = 600
# The collection of every text is read only by key, so its search graph is kept as cheap as it can be.
_NEVER_SEARCHED = {"hnsw": {"ef_construction": 4, "max_neighbors": 4, "num_threads": 1}}

Location = str | Path | None


def default_location() -> Path:
    """Return this user's folder for the index."""
    if chosen := os.environ.get("TRIAGE_SWARM_CACHE"):
        return Path(chosen).expanduser() / "index"
    caches = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
    return Path(caches) / "triage-swarm" / "index"


def stored_vectors(texts: Sequence[str], embedder: Embedder, location: Location) -> np.ndarray:
    """Return a row for each text, embedding only those that `location` has not seen."""
    if not texts:
        return np.zeros((0, 0), dtype=np.float32)
    if not location:
        distinct = list(dict.fromkeys(texts))
        embedded = dict(zip(distinct, np.asarray(embedder.embed(distinct), np.float32), strict=True))
        return np.stack([embedded[text] for text in texts])
    keys = [_digest(text) for text in texts]
    wanted = dict(zip(keys, texts, strict=True))
    name = _collection_name(embedder)
    found: dict[str, np.ndarray] = {}
    with _collection(name, location, _NEVER_SEARCHED) as collection:
        for batch in _batches(list(wanted)):
            stored = collection.get(ids=batch, include=["embeddings"])
            found.update(zip(stored["ids"], np.asarray(stored["embeddings"], np.float32), strict=True))
    missing = [key for key in wanted if key not in found]
    for done, batch in enumerate(_batches(missing)):
        if len(missing) > 500 and sys.stderr.isatty():
            print(f"Embedding: {done * BATCH:,} of {len(missing):,} texts", file=sys.stderr, flush=True)
        # The slow step runs with the location closed, so other runs need not wait for it.
        vectors = np.asarray(embedder.embed([wanted[key] for key in batch]), np.float32)
        with _collection(name, location, _NEVER_SEARCHED, writing=True) as collection:
            collection.upsert(ids=batch, embeddings=vectors)
        found.update(zip(batch, vectors, strict=True))
    return np.stack([found[key] for key in keys])


class NearestTexts:
    """Chroma's approximate search among `texts`, in a collection that holds only texts that are searched."""

    def __init__(
        self, texts: Sequence[str], vectors: np.ndarray, embedder: Embedder, location: str | Path
    ) -> None:
        self._name, self._location = f"{_collection_name(embedder)}-searched", location
        self._rows: dict[str, list[int]] = {}
        for row, text in enumerate(texts):
            self._rows.setdefault(_digest(text), []).append(row)
        missing = set(self._rows)
        with _collection(self._name, location) as collection:
            for batch in _batches(list(self._rows)):
                missing.difference_update(collection.get(ids=batch, include=[])["ids"])
        for batch in _batches(sorted(missing)):
            with _collection(self._name, location, writing=True) as collection:
                collection.upsert(ids=batch, embeddings=vectors[[self._rows[key][0] for key in batch]])

    def rows_near(self, queries: np.ndarray, count: int) -> list[list[int]]:
        """Return, for each query's vector, the places of about `count` texts that are nearest to it."""
        found: list[list[int]] = [[] for _ in queries]
        with _collection(self._name, self._location) as collection:
            # Other corpora share the collection, and `ids` keeps their texts out.
            for batch in _batches(list(self._rows)):
                answer = collection.query(queries, ids=batch, n_results=min(count, len(batch)), include=[])
                for rows, keys in zip(found, answer["ids"], strict=True):
                    rows.extend(row for key in keys for row in self._rows[key])
        return found


def _collection_name(embedder: Embedder) -> str:
    return f"triage-swarm-v{FORMAT_VERSION}-{_digest(embedder.name)}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def _batches(keys: list[str]) -> list[list[str]]:
    return [keys[start : start + BATCH] for start in range(0, len(keys), BATCH)]


@contextmanager
def _collection(
    name: str, location: str | Path, configuration: dict[str, Any] | None = None, writing: bool = False
) -> Iterator[Any]:
    with _client(location, writing) as client:
        yield client.get_or_create_collection(name, embedding_function=None, configuration=configuration)


def _client(location: str | Path, writing: bool) -> AbstractContextManager[Any]:
    try:
        import_module("chromadb")
    except UnicodeDecodeError:
        # Chroma reads .env when it is imported, whatever settings it is given later.
        raise UserError(DOTENV_NOT_UTF8) from None
    if str(location).lower().startswith(("http://", "https://")):
        return _on_server(str(location))
    if "://" in str(location):
        raise UserError("an index is kept in a folder or at the http(s) URL of a Chroma server")
    return _in_folder(Path(location).expanduser().resolve(), writing)


def _settings() -> Any:
    from chromadb.config import Settings

    # Chroma would otherwise take settings from a .env file, or a server's address from the environment.
    return Settings(  # type: ignore[call-arg]
        _env_file=None,
        anonymized_telemetry=False,
        chroma_api_impl="chromadb.api.rust.RustBindingsAPI",
        chroma_server_host=None,
        chroma_server_http_port=None,
    )


@contextmanager
def _in_folder(folder: Path, writing: bool) -> Iterator[Any]:
    """Chroma allows one process in a folder at a time, so each visit locks, opens, works and closes."""
    import chromadb
    from chromadb.errors import ChromaError
    from filelock import FileLock, Timeout

    data = folder / f"triage-swarm-v{FORMAT_VERSION}"
    unfinished = data.with_suffix(".unfinished")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock", timeout=LOCK_SECONDS):
            # Chroma rewrites its files in place. Opened after half a write, they can grow until the disk
            # is full, so the index is begun again instead.
            if unfinished.exists() and data.exists():
                shutil.rmtree(data)
            unfinished.unlink(missing_ok=True)
            if writing or not data.exists():
                unfinished.touch()
            data.mkdir(exist_ok=True, mode=0o700)
            client: Any = chromadb.PersistentClient(data, _settings())
            with closing(client):
                yield client
            unfinished.unlink(missing_ok=True)
    except Timeout as error:
        raise UserError(f"another run has held the index {folder} for {LOCK_SECONDS} s; stop it") from error
    except OSError as error:
        raise UserError(
            f"cannot keep the index in {folder} ({os_problem(error)}); choose another with --index"
        ) from error
    except ChromaError as error:
        raise UserError(
            f"the index is damaged, or its disk is full ({error}); delete {data} and it will be rebuilt"
        ) from error


@contextmanager
def _on_server(url: str) -> Iterator[Any]:
    import chromadb
    import httpx
    from chromadb.errors import ChromaError

    shown = url.rpartition("@")[2]
    try:
        parts = urlsplit(url)
        secure = parts.scheme == "https"
        port = parts.port or (443 if secure else 80)
        client: Any = chromadb.HttpClient(url, port, secure, settings=_settings())
        with closing(client):
            yield client
    except (ValueError, ChromaError, httpx.HTTPError) as error:
        raise UserError(f"no Chroma server answers properly at {shown} ({error}); check --index") from error
