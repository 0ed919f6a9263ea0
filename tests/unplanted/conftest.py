import pytest

from tests.gate.stand_ins import Scripted, WordEmbedder
from tests.stand_in import stand_in
from tests.unplanted.scripted import inventive
from triage_swarm.evidence.embeddings import LocalEmbedder
from triage_swarm.gate import NliJudge


@pytest.fixture
def endpoint(no_user_settings, monkeypatch, tmp_path):
    """Scripted in place of all three models. The judge believes everything but a fix to the valve."""
    judge = Scripted(lambda evidence, statement: float(not ("valve" in statement and "fixed" in statement)))
    monkeypatch.setattr(NliJudge, "score", lambda _, pairs: judge.score(pairs))
    monkeypatch.setattr(LocalEmbedder, "embed", lambda _, texts: WordEmbedder().embed(texts))
    monkeypatch.chdir(tmp_path)
    with stand_in(inventive) as server:
        server.judge = judge
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("TRIAGE_SWARM_MODEL", "scripted")
        yield server
