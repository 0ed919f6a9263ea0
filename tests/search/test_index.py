import random
import socket
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import chromadb
import httpx
import numpy as np
import pytest

from triage_swarm.errors import UserError
from triage_swarm.evidence import vectors
from triage_swarm.evidence.embeddings import LocalEmbedder
from triage_swarm.evidence.index import Index
from triage_swarm.evidence.vectors import default_location

PAGES = {"pdf": "export to PDF crashes", "mail": "reset mail never arrives", "sync": "syncNotebooks is slow"}
WRITER = """
import runpy, sys
from triage_swarm.evidence import index, vectors
vectors.BATCH = 300
embedder = runpy.run_path(sys.argv[1])["WordEmbedder"]()
embed = embedder.embed
embedder.embed = lambda texts: print(flush=True) or embed(texts)
index.Index({str(n): f"page {n} of {sys.argv[3]}" for n in range(1500)}, embedder, sys.argv[2])
"""


def best(index, query):
    return [hit.id for hit in index.search([query], 5)[0]]


def start_writer(folder, book):
    command = [sys.executable, "-c", WRITER, Path(__file__).with_name("conftest.py"), folder, book]
    return subprocess.Popen(command, stdout=subprocess.PIPE)


def book(name):
    return {str(n): f"page {n} of {name}" for n in range(1500)}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def check_reuse_and_isolation(location, new_embedder):
    first = Index(PAGES, new_embedder(), location).search(["PDF crashes"], 3)
    again = new_embedder()
    assert Index(PAGES, again, location).search(["PDF crashes"], 3) == first
    assert again.seen == []
    edited = Index({"pdf": "printing fails", "mail": PAGES["mail"]}, again, location)
    assert again.seen == ["printing fails"]
    assert [hit.score for hit in edited.search(["PDF crashes"], 3)[0]] == [0, 0]
    other_model = new_embedder("another")
    Index(PAGES, other_model, location)
    assert len(other_model.seen) == 3


def test_words_and_meaning_both_count(embedder):
    exact, by_parts = Index(PAGES, embedder).search(["export to PDF crashes", "notebook"], 1)
    assert exact == [("pdf", 1, pytest.approx(1, abs=1e-3))]
    assert (by_parts[0].id, by_parts[0].cosine) == ("sync", 0)


def test_ties_go_by_id(embedder):
    assert best(Index(dict.fromkeys("gfedcba", "same"), embedder), "same") == list("abcde")


def test_nothing_to_search(embedder):
    assert Index({}, embedder).search(["a"], 3) == [[]]
    assert Index(PAGES, embedder).search([], 3) == []
    assert best(Index({"blank": ""}, embedder), "") == ["blank"]


def test_a_folder_ranks_what_chroma_proposes(tmp_path, embedder, monkeypatch):
    monkeypatch.setattr("triage_swarm.evidence.index.SPARE_CANDIDATES", 0)
    # Stop words count for the stand-in embedder and not for the word index, so only Chroma can find it.
    index = Index({**PAGES, "stop": "would you"}, embedder, tmp_path)
    assert index.search(["would you"], 1)[0][0].id == "stop"
    monkeypatch.setattr(chromadb.Collection, "query", lambda *args, **options: {"ids": [[]]})
    assert index.search(["would you"], 1)[0][0].id != "stop"


def test_a_shared_folder_finds_what_scoring_every_document_finds(tmp_path, embedder, monkeypatch):
    monkeypatch.setattr(vectors, "BATCH", 400)
    chance = random.Random(0)
    words = [f"w{number}x" for number in range(200)]
    texts = [" ".join(chance.sample(words, 6)) for _ in range(1230)]
    ours, theirs, queries = texts[:600] + texts[:5], texts[600:1200], texts[1200:] + texts[:2]
    Index({str(number): text for number, text in enumerate(theirs)}, embedder, tmp_path)
    documents = {str(number): text for number, text in enumerate(ours)}
    assert Index(documents, embedder, tmp_path).search(queries, 3) == Index(documents, embedder).search(
        queries, 3
    )


def test_a_folder_embeds_only_what_changed_and_holds_no_text(tmp_path, new_embedder):
    check_reuse_and_isolation(tmp_path, new_embedder)
    assert not any(b"never arrives" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_two_processes_share_a_folder(tmp_path, embedder):
    writers = [start_writer(tmp_path, name) for name in ("left", "right")]
    for writer in writers:
        writer.communicate(timeout=120)
        assert writer.returncode == 0
    indexes = [Index(book(name), embedder, tmp_path) for name in ("left", "right")]
    assert embedder.seen == []
    assert indexes[0].search(["page 7"], 1) == Index(book("left"), embedder).search(["page 7"], 1)


def test_a_killed_run_leaves_a_usable_folder(tmp_path, embedder):
    with start_writer(tmp_path, "left") as writer:
        for _ in range(4):
            writer.stdout.readline()
        writer.kill()
    index = Index(book("left"), embedder, tmp_path)
    assert index.search(["page 7"], 1) == Index(book("left"), embedder).search(["page 7"], 1)


def test_a_write_that_was_cut_short_is_never_opened(tmp_path, embedder, monkeypatch):
    def tear(*args, **kwargs):
        (tmp_path / "triage-swarm-v1" / "chroma.sqlite3").write_text("half a write" * 100)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(chromadb.Collection, "upsert", tear)
        Index(PAGES, embedder, tmp_path)
    assert best(Index(PAGES, embedder, tmp_path), "PDF")[0] == "pdf"


def test_batches_finished_before_an_interruption_are_kept(tmp_path, new_embedder, monkeypatch):
    monkeypatch.setattr(vectors, "BATCH", 2)
    first, second = new_embedder(), new_embedder()
    embed = first.embed
    first.embed = lambda texts: sys.exit() if first.seen else embed(texts)
    with pytest.raises(SystemExit):
        Index(PAGES, first, tmp_path)
    Index(PAGES, second, tmp_path)
    assert second.seen == [PAGES["sync"]]


@pytest.mark.parametrize("in_folder", [False, True])
def test_threads(tmp_path, embedder, in_folder):
    def search(name):
        return best(Index({name: f"page {name}"}, embedder, tmp_path if in_folder else None), "page")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(search, "abcd")) == [[name] for name in "abcd"]


def test_a_damaged_folder_says_what_to_delete(tmp_path, embedder):
    (tmp_path / "triage-swarm-v1").mkdir()
    (tmp_path / "triage-swarm-v1" / "chroma.sqlite3").write_text("not a database" * 100)
    with pytest.raises(UserError, match="delete .*v1"):
        Index(PAGES, embedder, tmp_path)


def test_a_file_is_no_folder(tmp_path, embedder):
    (tmp_path / "file").touch()
    with pytest.raises(UserError, match="cannot keep the index"):
        Index(PAGES, embedder, tmp_path / "file")


def test_an_embedders_error_reaches_the_caller(embedder):
    def refuse(texts):
        raise UserError("not recorded")

    embedder.embed = refuse
    with pytest.raises(UserError, match="^not recorded$"):
        Index(PAGES, embedder)


def test_the_cache_can_be_moved(monkeypatch, tmp_path):
    monkeypatch.setenv("TRIAGE_SWARM_CACHE", str(tmp_path))
    assert default_location() == tmp_path / "index"


@pytest.mark.enable_socket
def test_a_real_chroma_server(tmp_path, new_embedder):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    chroma = Path(sysconfig.get_path("scripts")) / "chroma"
    command = [chroma, "run", "--path", tmp_path, "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=tmp_path) as server:
        try:
            with httpx.Client(transport=httpx.HTTPTransport(retries=8)) as client:
                client.get(f"{url}/api/v2/heartbeat").raise_for_status()
            check_reuse_and_isolation(url, new_embedder)
            with pytest.raises(UserError, match="no Chroma server"):
                Index(PAGES, new_embedder(), f"{url}/wrong/path")
        finally:
            server.kill()
    with pytest.raises(UserError, match="no Chroma server"):
        Index(PAGES, new_embedder(), url)


@pytest.mark.needs_models
def test_the_local_model_knows_meaning_and_ignores_its_batch():
    model = LocalEmbedder()
    vectors = model.embed(["word " * 2000, "I was billed two times", "", "Charged twice", "\ud800"])
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert vectors[1] @ vectors[3] > 0.6 > vectors[0] @ vectors[3]
    assert np.allclose(model.embed(["Charged twice"])[0], vectors[3], atol=1e-5)
