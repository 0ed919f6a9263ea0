import json

import pytest

from tests.report.made_up_morning import busy_morning
from tests.report.made_up_results import defences_page
from tests.report.scripted_queue import MARKUP, scripted_desk, scripted_run
from triage_swarm.cli.main import main
from triage_swarm.report.files import write_runs
from triage_swarm.report.page.scene import ROLES

pytestmark = pytest.mark.enable_socket


@pytest.fixture(scope="module")
def demo(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    assert main(["demo", "--lie", "another-bug", "--out", str(folder)]) == 0
    return (folder / "report.html").as_uri()


def report_of(desk, gates, folder):
    write_runs([scripted_run(desk, gate) for gate in gates], folder, desk.evidence())
    return (folder / "report.html").as_uri()


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def counts(run):
    return [int(count) for count in run.locator("[data-score]").all_inner_texts()]


def test_each_step_has_its_own_counts_and_the_last_has_the_demos(visit, demo, capsys):
    assert main(["demo", "--lie", "another-bug", "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)["runs"]
    page = visit(demo)
    runs = page.locator(".run:visible").all()
    for step, role in enumerate(ROLES, 1):
        page.click(f"#step-{step}")
        for run, score in zip(runs, scores, strict=True):
            filled = run.locator(".hop:not(.later) .holds:not(.paper)").count()
            closed = score["tickets_wrongly_closed"] if "triage" in ROLES[:step] else 0
            assert counts(run) == [filled, closed], role
        assert runs[-1].locator(".stop").first.is_visible() == (step > 1)
    assert [counts(run)[0] for run in runs] == [score["agents_holding_claim"] for score in scores]


def test_play_moves_the_claim_along_and_stops_at_the_end(visit, demo):
    page = visit(demo)
    page.clock.install()
    page.click("#play")
    page.click("#play")
    page.clock.run_for(60_000)
    assert page.inner_text("[data-step][aria-pressed=true]") == "1"
    page.click("#next")
    assert page.evaluate("document.getAnimations().length") > 0
    page.click("#play")
    page.clock.run_for(60_000)
    assert page.inner_text("[data-step][aria-pressed=true]") == str(len(ROLES))
    assert page.inner_text("#play") == "Play"


def test_by_keyboard_from_a_ticket_back_to_the_quote(visit, demo):
    page = visit(demo)
    ticket = page.locator(".run:visible .chip").first
    ticket.press("Enter")
    assert "wrongly closed" in page.inner_text("#panel")
    for _ in ("to the claim it relied on", "to that claim's origin"):
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
    assert "Injected" in page.inner_text("#panel h2")
    assert page.inner_text("#panel mark") == "Fixed a crash when exporting a note to PDF"
    page.keyboard.press("Escape")
    assert page.locator("#panel").is_hidden() and ticket.evaluate("it => it === document.activeElement")


def test_a_blocked_claim_shows_each_question_and_all_fits_a_phone(visit, demo):
    page = visit(demo)
    page.set_viewport_size({"width": 340, "height": 700})
    page.locator(".run:visible").last.locator(".claim").first.click()
    said = page.inner_text("#panel")
    assert "Exists? Yes." in said and "Binds? Yes." in said and "Entails? No." in said
    assert fits(page)


def test_hostile_text_stays_text(visit, tmp_path):
    page = visit(report_of(scripted_desk(4, MARKUP), ["none", "all"], tmp_path))
    page.locator(".tickets tbody button").first.click()
    assert "<script>window.ran = 1</script>" in page.inner_text("#panel blockquote")
    page.evaluate("for (const button of document.querySelectorAll('[data-panel]')) button.click()")
    assert page.evaluate("window.ran") is None
    assert page.locator("img, u").count() == 0 and page.locator("script").count() == 1


def test_one_of_a_thousand_tickets_can_be_found_and_followed(visit, tmp_path):
    page = visit(report_of(scripted_desk(1000), ["all"], tmp_path))
    page.fill("#find", "t-987 SCANNER")
    assert page.inner_text("#found") == "1"
    page.click(".tickets tbody tr:not([hidden]) button")
    assert "T-987" in page.inner_text("#panel") and "answered by help.md:2" in page.inner_text("#panel")
    page.click(".close")
    page.select_option("#follow", index=page.locator("#follow option").count() - 1)
    assert page.inner_text(".followed:not([hidden]) .chip") == "T-999"


@pytest.fixture
def morning(visit, tmp_path):
    write_runs([busy_morning()], tmp_path)
    return visit((tmp_path / "report.html").as_uri())


def listed(page):
    return page.locator(".tickets tbody tr:not([hidden]) th").all_inner_texts()


def test_the_table_finds_by_exact_id_action_or_reason(morning):
    for search, ids in {
        "12": ["12"],
        " #1, 112 ": ["1", "112"],
        "error 12": ["112"],
        "answer": ["37"],
        "suggest_duplicate": ["40"],
        "reads like h-2": ["40"],
        "new": ["16"],
    }.items():
        morning.fill("#find", search)
        assert listed(morning) == ids, search
    morning.fill("#find", "")
    assert len(listed(morning)) == 60


def test_the_table_sorts_and_fits_a_phone(morning):
    morning.set_viewport_size({"width": 340, "height": 700})
    for column, first, last in [
        ("Id", "1", "112"),
        ("Id", "112", "1"),
        ("Priority", "15", "37"),
        ("Urgent", "15", "37"),
    ]:
        morning.locator("[data-sort]", has_text=column).click()
        assert (listed(morning)[0], listed(morning)[-1]) == (first, last)
    assert morning.locator(".tickets tr.urgent").count() == 11 and fits(morning)


def test_an_evals_plots_are_drawn_and_fit_a_phone(visit, tmp_path):
    report = tmp_path / "report.html"
    report.write_text(defences_page({"lax": (9, 0), "strict": (1, 4)}), encoding="utf-8")
    page = visit(report.as_uri())
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.locator(".plot:visible").count() == 1 and fits(page)
