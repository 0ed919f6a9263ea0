import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("needs_models"):
        from triage_swarm.evidence.embeddings import MODEL as EMBEDDINGS
        from triage_swarm.gate.nli import MODEL as ENTAILMENT

        if not (EMBEDDINGS.is_downloaded() and ENTAILMENT.is_downloaded()):
            pytest.skip("the local models are not downloaded; `make models` fetches them")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("TRIAGE_SWARM_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"skipped, which CI does not allow: {report.longrepr}"
    return report
