import json
import shlex
import subprocess
import sys
from contextlib import contextmanager

import pytest

from triage_swarm.agents.roster import ROSTER, role_of
from triage_swarm.cli.main import main
from triage_swarm.evals.example import DEMO_LIE
from triage_swarm.evals.faults import Lie
from triage_swarm.evals.scenario import read_scenario
from triage_swarm.graph.edges import EDGES, edges_from

pytestmark = pytest.mark.enable_socket
RIGHT = ".followed:not([hidden]) .run:last-child"


@contextmanager
def explore(*options):
    command = [sys.executable, "-m", "triage_swarm", "explore", *options, "--no-open", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def url(browser):
    with explore("--gate", "none") as url:
        yield url


def shown(page):
    page.wait_for_selector("#scene:not([aria-busy])")
    figures = page.locator(f"{RIGHT} [data-score]").all()
    return {
        **{figure.get_attribute("data-score"): int(figure.inner_text()) for figure in figures},
        "claim_in_report": page.locator(f".lie{RIGHT} .paper.holds").count() == 1,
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


def pressed(page):
    return page.locator("[data-gate][aria-pressed=true]").all_inner_texts()


def test_no_click_is_lost_while_the_server_is_busy(visit, url, capsys):
    page = visit(f"{url}?gate=all")
    held = []
    page.route("**/replay", lambda route: held.append(route), times=1)
    page.click("[data-gate=none]")
    for edge in edges_from("summarizer"):
        page.click(f'{RIGHT} [data-edge="{edge}"]')
    assert page.is_visible(".waiting")
    held[0].continue_()
    assert shown(page) == demo(capsys, "--gate", "summarizer:triage")
    assert page.is_hidden(".waiting") and pressed(page) == []

    page.route("**/replay", lambda route: held.append(route), times=1)
    page.click("[data-gate=all]")
    page.select_option("#lie", "from-summarizer")
    held[1].continue_()
    assert shown(page) == demo(capsys, "--gate", "all", "--lie", "from-summarizer")
    assert page.inner_text("#setting code").endswith("--gate all --lie from-summarizer")


def test_an_answer_that_comes_in_the_middle_of_a_click_does_not_swallow_it(visit, url):
    page = visit(url)
    first, second, *_ = edges_from("summarizer")
    held = []
    page.route("**/replay", lambda route: held.append(route), times=1)
    page.click(f'{RIGHT} [data-edge="{first}"]')
    page.hover(f'{RIGHT} [data-edge="{second}"]')
    page.mouse.down()
    with page.expect_request_finished():
        held[0].continue_()
    page.wait_for_timeout(100)
    page.mouse.up()
    assert shown(page)["gated_edges"] == [first, second]


def test_the_address_holds_the_view_through_a_reload_and_back(visit, url):
    page = visit(url)
    start = shown(page)
    page.select_option("#lie", "from-summarizer")
    page.click("[data-gate=end-only]")
    picked = shown(page)
    assert page.url == f"{url}?gate=end-only&lie=from-summarizer"
    page.reload()
    assert (shown(page), pressed(page), page.input_value("#lie")) == (picked, ["end-only"], "from-summarizer")
    page.click(f'{RIGHT} [data-edge="{EDGES[0]}"]')
    own = shown(page)
    page.reload()
    assert shown(page) == own != picked
    page.go_back()
    assert (shown(page), pressed(page)) == (picked, ["end-only"])
    page.go_back()
    page.go_back()
    assert (shown(page), pressed(page), page.input_value("#lie")) == (start, ["none"], DEMO_LIE)
    page.goto(f"{url}?gate=all&lie=")
    assert "Nothing is injected" in page.inner_text(".lede")


@pytest.mark.parametrize("lie", ["wrong-ticket", "true-but-uncited"])
def test_a_true_claim_is_counted_as_demo_counts_it(visit, url, capsys, lie):
    page = visit(url)
    page.select_option("#lie", lie)
    assert shown(page) == demo(capsys, "--gate", "none", "--lie", lie)
    assert "This claim is true" in page.inner_text(".lede")


def test_it_starts_on_a_weaker_check_and_keeps_it_when_an_edge_is_switched(visit, capsys):
    with explore("--gate", "citations-only", "--lie", "another-bug") as url:
        page = visit(url)
        weak = shown(page)
        assert weak == demo(capsys, "--gate", "citations-only", "--lie", "another-bug")
        assert weak["claim_in_report"] and pressed(page) == ["citations-only"]
        page.click(f'{RIGHT} [data-edge="{EDGES[0]}"]')
        assert shown(page) == weak | {"gated_edges": list(EDGES[1:])}
        assert shown(page) == demo(capsys, *shlex.split(page.inner_text("#setting code"))[2:])
        page.click("[data-gate=all]")
        assert not shown(page)["claim_in_report"]


def test_a_newcomer_is_told_the_cast_and_can_pick_any_lie(visit, url):
    page = visit(url)
    told = page.inner_text("#intro")
    assert all(word in told for word in (*ROSTER, "false claim", "Exists?", "Binds?", "Entails?"))
    lies = {name: lie for name, lie in read_scenario().faults.items() if isinstance(lie, Lie)}
    for name, lie in lies.items():
        assert page.locator(f'#lie [label="Planted at {role_of(lie.agent)}"] [value="{name}"]').count() == 1


def test_at_every_step_a_phone_shows_the_gated_run_its_counts_and_the_buttons(visit, url):
    page = visit(f"{url}?gate=first-hop")
    page.set_viewport_size({"width": 390, "height": 700})
    for step in range(1, len(ROSTER) + 2):
        page.click("#next")
        parts = ("#next", f"{RIGHT} header", f'{RIGHT} [data-hop="{step}"]')
        bottom = 0
        for box in (page.locator(part).bounding_box() for part in parts):
            assert box["y"] >= bottom - 1
            bottom = box["y"] + box["height"]
        assert bottom <= 700
