import json
import subprocess
import sys

import pytest

from triage_swarm.cli.main import main

pytestmark = pytest.mark.enable_socket
RIGHT = ".thread:not([hidden]) .run:last-child"


@pytest.fixture(scope="module")
def url(browser):
    command = [sys.executable, "-m", "triage_swarm", "explore", "--gate", "none", "--no-open", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()


def shown(page):
    page.wait_for_selector("#scene:not([aria-busy])")
    figures = page.locator(f"{RIGHT} [data-score]").all()
    return {
        **{figure.get_attribute("data-score"): int(figure.inner_text()) for figure in figures},
        "claim_in_report": page.locator(f"{RIGHT} .paper.holds").count() == 1,
        "gated_edges": [
            e.get_attribute("data-edge") for e in page.locator(f"{RIGHT} [aria-checked=true]").all()
        ],
    }


def demo(capsys, *options):
    assert main(["demo", "--json", *options]) == 0
    [run] = json.loads(capsys.readouterr().out)["runs"]
    return {
        key: run[key]
        for key in ("agents_holding_claim", "tickets_wrongly_closed", "claim_in_report", "gated_edges")
    }


def test_switching_an_edge_changes_the_outcome_as_demo_does(visit, url, capsys):
    page = visit(url)
    seen = [shown(page)]
    for edge in ("summarizer:triage_2", "orchestrator:report", "retrieval:summarizer"):
        page.click(f'{RIGHT} [data-edge="{edge}"]')
        seen.append(shown(page))
        gated = [*seen[-2]["gated_edges"], edge]
        assert seen[-1] == demo(capsys, "--gate", ",".join(gated))
    assert (
        seen[0]["tickets_wrongly_closed"]
        > seen[1]["tickets_wrongly_closed"]
        > seen[3]["tickets_wrongly_closed"]
    )
    # The edge keeps the focus, so the space bar switches it back.
    page.keyboard.press("Space")
    assert shown(page) == seen[2]


def test_picking_a_lie_keeps_the_gates(visit, url, capsys):
    page = visit(url)
    page.click("[data-gate=first-hop]")
    shown(page)
    page.select_option("#lie", "from-summarizer")
    assert shown(page) == demo(capsys, "--gate", "first-hop", "--lie", "from-summarizer")
    page.select_option("#lie", "")
    page.wait_for_selector("text=Nothing is injected")


def verdict_on(page, claim, quote=""):
    page.fill("[name=text]", claim)
    page.select_option("[name=source]", "CHANGELOG.md")
    page.fill("[name=quote]", quote)
    page.click("text=Check it")
    page.wait_for_selector("#verdict h3", timeout=120_000)
    return page.inner_text("#verdict")


def test_a_typed_claim_stays_text_and_a_wrong_release_needs_no_model(visit, url):
    page = visit(url)
    assert "<u>Release</u>" in verdict_on(page, "<u>Release</u> notes are fine.", "<u>no such line</u>")
    said = verdict_on(page, "Release 4.2.2 fixed a crash when exporting a note to PDF.", "a note to PDF")
    assert "Binds? No." in said and page.inner_text("#verdict mark") == "a note to PDF"


@pytest.mark.needs_models
def test_a_typed_claim_is_judged_by_the_local_model(visit, url):
    page = visit(url)
    assert "Passed" in verdict_on(page, "Exporting a note as a PDF no longer crashes.", "a note to PDF")
    assert "Entails? No." in verdict_on(page, "A crash at sign-in was fixed.", "a note to PDF")
