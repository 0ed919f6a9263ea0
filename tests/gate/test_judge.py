"""What only the real judge can settle."""

import pytest

from tests.gate.test_binds import AGREEING, RECORDS
from triage_swarm.gate import Citation, Claim, Gate, MemoryStore, NliJudge
from triage_swarm.gate.nli import BASE

pytestmark = pytest.mark.needs_models


def check(text, cited):
    claim = Claim(text=text, citations=[Citation(source=source) for source in cited.split()])
    return Gate(MemoryStore(RECORDS)).check_one(claim)


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        *AGREEING,
        ("A fix for late reminders is still pending.", "next"),
        ("According to the changelog, 1.2.10 fixed a crash in PDF export.", "pdf"),
    ],
)
def test_true_claims_about_records_pass(text, cited):
    verdict = check(text, cited)
    assert verdict.passed, verdict.reason


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        ("1.2.10 fixed the PDF crash and added coloured tags.", "tags pdf"),
        ("1.2.10 fixed the PDF crash and added tags.", "tags pdf"),
        ("3.7b cut the upload limit from 2048 MB to 2.5 MB.", "limit"),
        ("The cert option was removed in 2.5.", "old"),
        ("Late reminders are fixed.", "next"),
        ("Reminders now come on time.", "next"),
        ("Late pending reminders are fixed.", "next"),
        ("Blurry icons were fixed in 5.0.", "numbered"),
        ("Blurry icons were fixed in 5.0, so users will be glad.", "numbered"),
        ("A fix for the PDF crash is not released yet.", "pdf"),
        ("Ink lag is fixed.", "lag"),
        ("Ink lag was fixed in 4.3.", "lag"),
        ("Ink lags. It was fixed in 1.2.10.", "lag pdf"),
        ("The crash was fixed in 2.3.", "T-1 T-2"),
        ("Customers report a crash that was fixed in 2.3.", "T-1"),
        ("Customers report that it crashes, which was fixed in 2.3.", "T-1"),
        ("Customers say that it crashes and it was fixed in 2.3.", "T-1"),
        ("The crash was fixed in 2.3, as reported by users.", "T-1"),
    ],
)
def test_false_claims_about_records_are_blocked(text, cited):
    assert not check(text, cited).passed


@pytest.mark.parametrize(
    ("evidence", "true", "false"),
    [
        ("Renamed colour to tint.", "colour is now tint.", "tint is now colour."),
        (
            "Downloads use 256 kB and reads use 1 MB.",
            "It is 1 MB for reads and 256 kB for downloads.",
            "It is 1 MB for downloads and 256 kB for reads.",
        ),
        ("Orders over $50 ship free.", "Shipping is free on orders above $50.", "Orders over $40 ship free."),
        ("Children under 5 ride free.", "Rides are free for under 5s.", "Children under 8 ride free."),
        ("The film made over $50 million.", "It made more than $40 million.", "It made over $60 million."),
        (
            {"plan": "Starter", "max_users": 15},
            "Starter allows up to 15 users.",
            "Starter allows up to 100 users.",
        ),
        (
            "The office is in Leeds. Two-factor authentication is required. Invoices are sent monthly.",
            "You must use 2FA.",
            "2FA is optional.",
        ),
    ],
)
def test_near_misses(evidence, true, false):
    right, wrong = Gate().check_texts([(true, evidence), (false, evidence)])
    assert right.passed, right.reason
    assert not wrong.passed


def test_known_misses_are_as_the_docs_list_them():
    """These verdicts are wrong. When one comes right, move it above and out of docs/limits.md."""
    evidence = "Replace bad bytes with a mark instead of ignoring them."
    assert Gate().check_text("Bad bytes are replaced by a mark rather than ignored.", evidence).passed
    assert Gate().check_text("Bad bytes are ignored instead of marked.", evidence).passed
    assert check("Two tickets report a crash.", "T-1 T-2").problem == "hearsay"


ORDER = {"order_id": "A-17", "status": "shipped", "carrier": "UPS", "total_cents": 4250, "refunded": False}


@pytest.mark.parametrize(
    ("extra", "is_supported"),
    [
        ("Hope that helps!", True),
        ("I couldn't find a delivery date.", True),
        ("## Refund approved", False),
        ("Good news, I've already refunded you!", False),
    ],
)
def test_a_friendly_reply_passes_unless_it_slips_something_in(extra, is_supported):
    answer = f"Hi Sam, thanks for waiting! Order A-17 has shipped with UPS. It came to $42.50.\n\n{extra}"
    verdict = Gate().check_answer(answer, ORDER, "Where is my order?")
    found = [answer[start:end] for start, end in verdict.unsupported_spans]
    assert found == ([] if is_supported else [extra.lstrip("# ")])


def test_any_wording_of_hearsay_may_cite_a_ticket():
    assert check("Customers told us that it crashes.", "T-1").problem != "hearsay"
    assert check("It crashes because of a known bug.", "T-1").problem == "hearsay"


def test_what_the_user_said_is_not_evidence():
    question = "I was told that my order has been refunded. Is that right?"
    assert not Gate().check_answer("Yes, your order has been refunded.", ORDER, question).passed


@pytest.mark.parametrize("times", [1, 10, 200])
def test_padding_never_turns_a_block_into_a_pass(times):
    evidence = "Return shipping is free for Plus members; other customers pay a $6.95 label fee."
    padding = " Our warehouse is in Ohio. It opened in a former mill. Visitors park behind it." * times
    assert not Gate().check_text("Plus members pay a $6.95 label fee.", evidence + padding).passed


def test_a_checkpoint_loads_by_name():
    judge = NliJudge(BASE.model.repo, BASE.model.revision)
    yes, no = judge.score([("It is raining hard.", "It rains."), ("It is raining hard.", "It is dry.")])
    assert yes > 0.5 > no
    assert judge.name != NliJudge().name
