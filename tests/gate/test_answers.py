"""Whole replies: what is checked, in what context, and where in the reply it stands."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.gate.stand_ins import Scripted, gate_with

ORDER = {"order": "A-17", "status": "shipped", "total_cents": 4250, "shipping_cents": 500}
PLANS = "| Plan | Price | Storage |\n|---|---|---|\n| Pro | $12 | 100 GB |\n| Business | $49 | 1 TB |"


def unsupported(answer, evidence, question=None):
    verdict = gate_with(Scripted()).check_answer(answer, evidence, question)
    assert verdict.passed == (not verdict.unsupported_spans)
    return [answer[start:end] for start, end in verdict.unsupported_spans]


@pytest.mark.parametrize(
    ("answer", "wrong"),
    [
        ("Your total is **$42.50**. Shipping was $7. Anything else?", "Shipping was $7."),
        ("## Total: $99\n\nThe order has shipped.", "Total: $99"),
        ("Your order:\r\n\r\n11. Status: shipped\r\n12. Total: $99\r\n", "Total: $99"),
        ("> - 🎉 The total\n    is $99.", "🎉 The total\n    is $99."),
        ("| Item | Sum |\n|---|---|\n| Total | $42.50 |\n| Shipping | $7 |", "| Shipping | $7 |"),
    ],
)
def test_the_span_is_the_statement_that_failed(answer, wrong):
    assert unsupported(answer, ORDER) == [wrong]


def test_with_no_evidence_only_what_asserts_nothing_passes():
    assert unsupported("How can I help?", []) == []
    assert unsupported("How can I help? It has shipped.", []) == ["It has shipped."]


def test_a_judge_that_fails_cannot_wave_a_reply_through():
    class Broken:
        def score(self, pairs):
            raise TimeoutError

    assert gate_with(Broken()).check_answer("It has shipped.", ORDER).problem == "judge_failed"


def test_a_follow_on_sentence_is_judged_as_being_about_the_row_named_last():
    judge = Scripted()
    gate_with(judge).check_answer("Pro has 100 GB of storage. The price is $12.", PLANS)
    assert judge.pairs[1][1] == "(Pro) The price is $12."
    assert unsupported("Pro has 100 GB of storage. The price is $49.", PLANS) == ["The price is $49."]


def test_an_item_is_judged_under_its_lead_in():
    judge = Scripted()
    gate_with(judge).check_answer("We cover:\n- Theft", "Theft is not covered.")
    assert judge.pairs[-1][1] == "(We cover:) Theft"


@pytest.mark.parametrize(
    "evidence",
    [
        ["Refunds take 5 days.", "Delivery takes 9 days."],
        "[1] Refunds take 5 days.\n[2] Delivery takes 9 days.",
        "Passage 2: Delivery takes 9 days.\n\nPassage 1: Refunds take 5 days.",
    ],
)
def test_a_marker_names_its_source(evidence):
    assert unsupported("A refund takes 5 days [1]. A delivery takes 9 days.[2]", evidence) == []
    assert unsupported("A refund takes 5 days [2].", evidence) == ["A refund takes 5 days [2]."]
    assert (
        "no source [3]" in gate_with(Scripted()).check_answer("A refund takes 5 days [3].", evidence).reason
    )


def test_a_quotation_must_be_in_the_evidence():
    policy = "Refunds are not given on sale items."
    assert unsupported("The policy says “not given on sale items”.", policy) == []
    for quotation in ("refunds are given on sale items", "Refunds are ... given on sale items"):
        assert gate_with(Scripted()).check_answer(f'It says "{quotation}".', policy).problem == "misquoted"


def test_the_users_own_figure_is_shown_as_theirs():
    judge = Scripted()
    gate_with(judge).check_answer(
        "Your 25 kg box is within the limit.", "A box may weigh 30 kg.", "Is 25 kg fine?"
    )
    assert 'The user says: "Is 25 kg fine?"' in judge.pairs[0][0]


def test_a_reply_past_the_limit_is_refused_whole():
    assert gate_with(Scripted()).check_answer("Yes. " * 20_000, ORDER).unsupported_spans == ((0, 100_000),)


PIECES = [*"\n\r|#*->.?[]1`", " ", "\n\n", "|---|", "1. ", "It costs $7", "total", "\ud800"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_spans_are_in_order_and_no_figure_escapes_them(answer):
    verdict = gate_with(Scripted(lambda *_: 0.0)).check_answer(answer, ORDER)
    spans = [statement.span for statement in verdict.statements]
    assert [edge for span in spans for edge in span] == sorted(edge for span in spans for edge in span)
    assert sum(statement.text.count("$7") for statement in verdict.statements) == answer.count("$7")


@pytest.mark.parametrize("answer", ["30.", "```The total is $99.```", "Total $42.50 | Shipping $99\n---"])
def test_text_that_looks_like_markup_is_still_checked(answer):
    assert unsupported(answer, ORDER, "What is the total?")


def test_a_bare_yes_is_judged_with_its_question():
    judge = Scripted()
    gate_with(judge).check_answer("Yes.", ORDER, "Has the order shipped?")
    assert judge.pairs[0][1] == "The answer to 'Has the order shipped?' is yes."


def test_a_row_named_in_lower_case_is_not_taken_for_the_last_one():
    assert unsupported("Pro has a price of $12. The business plan has a price of $49.", PLANS) == []


def test_a_release_in_a_heading_binds_its_items():
    changelog = "# Changelog\n\n## 2.0.0\n- Added dark mode.\n\n## 1.9.0\n- Added offline sync."
    assert unsupported("Version 1.9.0 added:\n- Dark mode\n- Offline sync", changelog) == ["Dark mode"]
