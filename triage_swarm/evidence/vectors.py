"""Keep vectors in Chroma, so that each text is embedded once.

A vector is filed under a digest of its text, in a collection for its model. So an entry never goes
stale, any number of corpora can share a location, and no ticket's words are stored.
"""

import hashlib
import os
import shutil
import sys
import tempfile
import threading
import uuid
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
# Searches are exact, so Chroma's approximate graph is kept as cheap as it can be.
_GRAPH = {"hnsw": {"ef_construction": 4, "max_neighbors": 4, "num_threads": 1}}
_IN_MEMORY = threading.Lock()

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
    keys = [_digest(text) for text in texts]
    wanted = dict(zip(keys, texts, strict=True))
    name = f"triage-swarm-v{FORMAT_VERSION}-{_digest(embedder.name)}"
    found: dict[str, np.ndarray] = {}
    with _collection(name, location) as collection:
        for batch in _batches(list(wanted)):
            stored = collection.get(ids=batch, include=["embeddings"])
            found.update(zip(stored["ids"], np.asarray(stored["embeddings"], np.float32), strict=True))
    missing = [key for key in wanted if key not in found]
    for done, batch in enumerate(_batches(missing)):
        if len(missing) > 500 and sys.stderr.isatty():
            print(f"Embedding: {done * BATCH:,} of {len(missing):,} texts", file=sys.stderr, flush=True)
        # The slow step runs with the location closed, so other runs need not wait for it.
        vectors = np.asarray(embedder.embed([wanted[key] for key in batch]), np.float32)
        with _collection(name, location, writing=True) as collection:
            collection.upsert(ids=batch, embeddings=vectors)
        found.update(zip(batch, vectors, strict=True))
    return np.stack([found[key] for key in keys])


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def _batches(keys: list[str]) -> list[list[str]]:
    return [keys[start : start + BATCH] for start in range(0, len(keys), BATCH)]


@contextmanager
def _collection(name: str, location: Location, writing: bool = False) -> Iterator[Any]:
    with _client(location, writing) as client:
        name = name if location else f"{name}-{uuid.uuid4().hex}"
        yield client.get_or_create_collection(name, embedding_function=None, configuration=_GRAPH)
        if not location:
            client.delete_collection(name)


def _client(location: Location, writing: bool) -> AbstractContextManager[Any]:
    try:
        import_module("chromadb")
    except UnicodeDecodeError:
        # Chroma reads .env when it is imported, whatever settings it is given later.
        raise UserError(DOTENV_NOT_UTF8) from None
    if not location:
        return _in_memory()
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
def _in_memory() -> Iterator[Any]:
    import chromadb

    with _IN_MEMORY:
        try:
            client: Any = chromadb.EphemeralClient(_settings())
        except ValueError:
            # A process has one in-memory Chroma, and the host program opened it with other settings.
            with tempfile.TemporaryDirectory() as folder, _in_folder(Path(folder), writing=False) as client:
                yield client
        else:
            with closing(client):
                yield client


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
