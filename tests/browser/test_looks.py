"""Every kind of page can be read: light and dark, wide and narrow."""

from pathlib import Path

import pytest

from tests.report.made_up_morning import busy_morning
from tests.report.made_up_results import defences_page
from tests.report.serving import SameWords, serving
from tests.stability.test_measures import EARLY, SLY, assess
from triage_swarm.cli.main import main
from triage_swarm.evals.stability.figures import figures as stability_figures
from triage_swarm.report.files import write_runs
from triage_swarm.report.page import eval_page

pytestmark = pytest.mark.enable_socket
FAULTS = Path(__file__).with_name("legibility.js").read_text(encoding="utf-8")
BRIGHTNESS = "Math.max(...getComputedStyle(document.body).backgroundColor.match(/\\d+/g))"


def assert_legible(page):
    page.evaluate("for (const fold of document.querySelectorAll('details')) fold.open = true")
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        assert (page.evaluate(BRIGHTNESS) < 64) == (theme == "dark")
        for width in (1280, 390):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate(FAULTS) == [], (theme, width)


def assert_explained(page, *terms):
    assert set(terms) <= set(page.locator("dt").all_inner_texts())
    takeaways = page.locator(".plot .takeaway").all_inner_texts()
    assert len(takeaways) == page.locator(".plot").count() > 0 and all(takeaways)


def saved(html, folder):
    (folder / "report.html").write_text(html, encoding="utf-8")
    return (folder / "report.html").as_uri()


def test_the_stability_report(visit, tmp_path):
    result = assess(EARLY, SLY)
    result.judged = "all"
    page = visit(saved(eval_page("stability", result, findings=stability_figures(result)), tmp_path))
    assert_legible(page)
    assert_explained(page, "envelope", "none", "all")
    assert not any("acceptability" in plot for plot in page.locator(".plot").all_inner_texts())


@pytest.mark.parametrize(
    ("name", "term"), [("drift", "log"), ("debate", "arm"), ("cascade", "citations-only")]
)
def test_a_recorded_evals_report(visit, tmp_path, name, term):
    assert main(["eval", name, "--out", str(tmp_path)]) == 0
    page = visit((tmp_path / "report.html").as_uri())
    assert_legible(page)
    assert_explained(page, term)


def test_plots_make_room_for_many_long_names_at_one_spot(visit, tmp_path):
    names = [f"a defence with a very long and WIDE name, number {number}" for number in range(24)]
    page = visit(saved(defences_page(dict.fromkeys([*names, "W" * 30], (1, 1))), tmp_path))
    assert_legible(page)


def test_a_users_run(visit, tmp_path):
    write_runs([busy_morning()], tmp_path)
    assert_legible(visit((tmp_path / "report.html").as_uri()))


def test_explore_with_a_marked_reply_and_a_panel(visit):
    with serving(SameWords()) as server:
        page = visit(f"{server.url}?gate=first-hop")
        page.click("button:text-is('Table')")
        page.click("text=Check the reply")
        page.wait_for_selector("#marked mark")
        assert_legible(page)
        page.locator(".run:visible .claim").last.click()
        assert_legible(page)


def test_the_check_itself_finds_each_kind_of_fault(visit, tmp_path):
    page = visit(saved(defences_page({}), tmp_path))
    page.evaluate("document.querySelector('h1').style.color = '#ddd'")
    page.evaluate("document.querySelector('.takeaway').style.marginLeft = '-500px'")
    page.evaluate("document.querySelector('.x-title').style.marginTop = '-25px'")
    found = " ".join(page.evaluate(FAULTS))
    assert "faint: The defences" in found and "cut off: Lowest" in found and "lies on" in found
