import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_user_settings(monkeypatch):
    """No test may reach the endpoint of whoever runs it."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "LANGSMITH_", "LANGCHAIN_", "TRIAGE_SWARM_MODEL")):
            monkeypatch.delenv(name)


@pytest.fixture(scope="module")
def example():
    from triage_swarm.evals.example import worked_example

    with worked_example() as example:
        yield example


@pytest.fixture(scope="session")
def desk():
    """The Larkpad inbox, for scripted models: no cassette plays, and stand-ins fill the recording's gaps."""
    from triage_swarm.agents.ticket_judge import TicketJudge
    from triage_swarm.evals.scenario import read_scenario
    from triage_swarm.evals.stand_in import StandIn, TicketStandIn
    from triage_swarm.replay.recording import Recording

    stand_in = StandIn(Recording("cascade"), allowed=True)
    return read_scenario().desk(stand_in, TicketJudge(TicketStandIn(stand_in)))


def pytest_runtest_setup(item):
    if item.get_closest_marker("needs_models"):
        from triage_swarm.evidence.embeddings import MODEL as EMBEDDINGS
        from triage_swarm.gate.nli import BASE, LARGE

        if not all(model.is_downloaded() for model in (EMBEDDINGS, BASE.model, LARGE.model)):
            pytest.skip("the local models are not downloaded; `make models` fetches them")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("TRIAGE_SWARM_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"skipped, which CI does not allow: {report.longrepr}"
    return report
