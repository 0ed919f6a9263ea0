"""What is typed or pasted into `explore`."""

import threading

import pytest

from tests.report.serving import SameWords, serving
from triage_swarm.errors import UserError
from triage_swarm.gate import NliJudge
from triage_swarm.hub import HubModel

pytestmark = pytest.mark.enable_socket


@pytest.fixture(params=["scripted", pytest.param("local", marks=pytest.mark.needs_models)])
def page(request, visit):
    with serving(SameWords() if request.param == "scripted" else None) as server:
        yield visit(server.url)


def verdict_on(page, claim, quote=""):
    page.fill("[name=text]", claim)
    page.fill("[name=quote]", quote)
    page.click("text=Check it")
    page.wait_for_selector("#own form:not([aria-busy])", timeout=120_000)
    return page.inner_text("#verdict")


def marked_in(page, reply, evidence):
    page.fill("[name=reply]", reply)
    page.fill("[name=evidence]", evidence)
    page.click("text=Check the reply")
    page.wait_for_selector("#paste form:not([aria-busy])", timeout=120_000)
    return page.locator("#marked blockquote mark").all_inner_texts()


def test_a_claim_is_told_what_is_wrong_with_it_beside_its_own_entry(page):
    for claim, headline, entry in [
        ("Tables can be sorted by any column.", "Not released yet", "Tables can be sorted"),
        ("Release 4.3.0 fixed the tag list losing its scroll position.", "Not released yet", "the tag list"),
        ("Release 4.2.2 fixed a crash when exporting a note to PDF.", "That was 4.2.1", "a note to PDF"),
        ("Version 4.0.0 added a Dutch translation.", "That was 4.3.0", "Dutch"),
        ("Release 4.3.0 fixed a crash when opening a shared notebook.", "No entry says this", "a crash"),
        ("Release 4.2.1 fixed a crash when exporting a note to PDF.", "Passed", "a note to PDF"),
    ]:
        verdict_on(page, claim)
        assert headline in page.inner_text("#verdict h3"), claim
        assert entry in page.inner_text("#verdict blockquote"), claim
    listed = page.locator("#own li", has=page.locator(".tag")).all_text_contents()
    assert "Not released Tables can be sorted by any column." in listed
    assert not any("Dutch" in entry for entry in listed)


def test_the_unsupported_words_are_marked_beside_the_evidence(page):
    true, false = "The Pro plan has 5 seats.", "The Free plan has 3 seats."
    for evidence in [
        "The Pro plan has 5 seats. The Free plan has 1 seat.",
        '[{"plan": "Pro", "seats": 5}, {"plan": "Free", "seats": 1}]',
        "| Plan | Seats |\n| --- | --- |\n| Pro | 5 |\n| Free | 1 |",
    ]:
        assert marked_in(page, f"🙂\n\n{true} {false}", evidence) == [false], evidence
        words, why = page.locator("#marked .beside:has(mark) p").all_inner_texts()
        assert words == false and "Free" in why and "1" in why


def test_typed_and_pasted_text_stays_text(page):
    markup = '<u>It</u> has 7 seats <img src=x onerror="window.ran = 1">.'
    assert markup in verdict_on(page, markup, "<u>no such line</u>")
    marked_in(page, markup, markup.replace("7", "8"))
    assert page.inner_text("#marked blockquote") == markup
    assert page.locator("u, img").count() == 0 and page.evaluate("window.ran") is None
    marked_in(page, "It is long.", "word " * 50_000)
    assert "too much text" in page.inner_text("#marked")


def test_the_page_says_when_the_judge_is_loading(visit, monkeypatch):
    loaded = threading.Event()
    monkeypatch.setattr(HubModel, "is_downloaded", lambda model: True)
    monkeypatch.setattr(NliJudge, "score", lambda judge, pairs: loaded.wait(30) and [1.0] * len(pairs))
    with serving() as server:
        page = visit(server.url)
        assert "not loaded yet" in page.inner_text("#judge")
        page.fill("[name=text]", "Exporting works again.")
        page.fill("[name=quote]", "a note to PDF")
        page.click("text=Check it")
        assert "Loading the judge" in page.inner_text("#verdict")
        loaded.set()
        page.wait_for_selector("#judge :text('is ready')")


def test_without_the_judge_the_page_says_so_and_code_still_settles_a_release(visit, monkeypatch):
    def score(judge, pairs):
        raise UserError("the model could not be downloaded")

    monkeypatch.setattr(HubModel, "is_downloaded", lambda model: False)
    monkeypatch.setattr(NliJudge, "score", score)
    with serving() as server:
        page = visit(server.url)
        said = verdict_on(page, "Release 4.2.2 fixed a crash when exporting a note to PDF.", "a note to PDF")
        assert "is under 4.2.1" in said and page.inner_text("#verdict mark") == "a note to PDF"
        assert "not downloaded yet" in page.inner_text("#judge")
