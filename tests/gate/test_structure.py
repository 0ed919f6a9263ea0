"""A value stays with its row, column, object and heading, in every format."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.documents import Document

from tests.gate.stand_ins import Scripted, gate_with, shown_to_the_judge
from triage_swarm.evidence.corpus import open_corpus
from triage_swarm.evidence.records import Record
from triage_swarm.gate import Citation, Claim, MemoryStore
from triage_swarm.gate.facts import facts_of

PLANS = [
    {"plan": "Pro", "seats": 5, "storage": "100 GB"},
    {"plan": "Business", "seats": 25, "storage": "1 TB"},
]
CSV = "plan,seats,storage\nPro,5,100 GB\nBusiness,25,1 TB\n"
YAML = """plans:
  - plan: Pro
    seats: 5
    storage: 100 GB
  - {plan: Business, seats: 25, storage: 1 TB}"""
ROWS = "| Plan | Seats | Storage |\n|---|---|---|\n| Pro | 5 | 100 GB |\n| Business | 25 | 1 TB |"
COLUMNS = "| | Pro | Business |\n|---|---|---|\n| Seats | 5 | 25 |\n| Storage | 100 GB | 1 TB |"
HTML = (
    "<table><tr><th>Plan<th>Seats<th>Storage<tr><td>Pro<td>5<td>100 GB<tr><td>Business<td>25<td>1 TB</table>"
)
SPELLINGS = {
    "list": PLANS,
    "wrapped": {"data": PLANS},
    "keyed": {plan["plan"]: {"seats": plan["seats"], "storage": plan["storage"]} for plan in PLANS},
    "json": json.dumps(PLANS, indent=2),
    "json lines": "\n".join(map(json.dumps, PLANS)),
    "python": str(PLANS),
    "after words": f"Found 2 plans: {json.dumps(PLANS)}",
    "fenced": f"The plans:\n```json\n{json.dumps(PLANS)}\n```",
    "yaml": YAML,
    "csv": CSV,
    "semicolons": CSV.replace(",", ";").replace("\n", "\r\n"),
    "titled csv": f"Our plans\n{CSV}",
    "rows": ROWS,
    "columns": COLUMNS,
    "html": HTML,
    "document": [Document(ROWS), Document("We are closed on Sundays.")],
}


@pytest.mark.parametrize("evidence", SPELLINGS.values(), ids=SPELLINGS)
def test_a_row_cannot_borrow_its_neighbours_value(evidence):
    claims = ["Pro comes with 100 GB of storage.", "Pro comes with 1 TB of storage."]
    right, wrong = gate_with(Scripted()).check_texts([(claim, evidence) for claim in claims])
    assert right.passed, right.reason
    assert wrong.problem == "wrong_figure"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.md", ROWS),
        ("p.md", COLUMNS),
        ("p.html", HTML),
        ("p.csv", CSV),
        ("p.yml", YAML),
        ("p.json", json.dumps(PLANS)),
    ],
)
def test_nor_can_it_in_a_corpus(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    gate = gate_with(Scripted(), MemoryStore(open_corpus(tmp_path).records))
    claims = [
        Claim(text=f"Pro has {size} of storage.", citations=[Citation(source=name)])
        for size in ("100 GB", "1 TB")
    ]
    assert [verdict.problem for verdict in gate.check(claims)] == [None, "wrong_figure"]


def test_an_export_of_tickets_in_the_corpus_is_not_evidence(tmp_path):
    (tmp_path / "plans.csv").write_text(CSV)
    (tmp_path / "inbox.csv").write_text("id,subject\n1,The crash was fixed\n")
    (tmp_path / "chats.json").write_text('[{"id": 1, "message": "The crash was fixed"}]')
    corpus = open_corpus(tmp_path)
    assert [record.id for record in corpus.records] == ["plans.csv"]
    assert corpus.skipped == dict.fromkeys(["chats.json", "inbox.csv"], "it looks like an export of tickets")


@pytest.mark.parametrize(
    ("claim", "evidence", "read"),
    [
        ("The total is $142.06.", {"total_cents": 14206, "currency": "USD"}, "total: $142.06"),
        ("The total is 5 euros.", {"totalCents": 500, "currency": "EUR"}, "total: €5"),
        ("It was delivered.", {"delivered_at": None}, "delivered at: not set"),
        ("It is gift wrapped.", {"gift_wrap": False}, "gift wrap: no"),
        ("It has shipped.", {"status": "PARTIALLY_SHIPPED"}, "status: partially shipped"),
        ("It was placed in March.", {"placed_at": "2025-03-04T18:22:09Z"}, "March 4, 2025 at 6:22 pm UTC"),
        ("It was created in 2025.", {"created": 1741112529}, "March 4, 2025"),
        ("The notice is two weeks.", {"notice_days": 14}, "14 days"),
        (
            "Pro has SSO.",
            "| Plan | SSO |\n|-|-|\n| Pro | ✓* |\n\n\\* Annual billing only.",
            "yes (Annual billing only)",
        ),
        ("Pro has SSO.", "| Plan | SSO |\n|-|-|\n| Pro | ✗ |", "SSO: no"),
        ("Pro costs $10.", "| Plan | Cost |\n|-|-|\n| Pro | $10¹ |\n\n¹ For a year.", "$10 (For a year)"),
        (
            "Sales were $8.2 million.",
            "In thousands\n\n| Year | Sales |\n|-|-|\n| 2024 | $8,200 |",
            "$8,200 thousand",
        ),
        (
            "Export to Word works.",
            "## Not supported\n\n- Export to Word\n- Macros",
            "Not supported: Export to Word",
        ),
        ("Cash is covered.", "We never cover:\n- Cash\n- Pets", "We never cover: Cash"),
        ("A ticket is cheap.", "A ticket costs ~~$14~~ $9.", "A ticket costs $9."),
        ("Only Business has 25 seats.", PLANS, "5 for Pro (lowest, the only one); 25 for Business (highest"),
        ("Three are left.", {"bought": 10, "used": 7, "left_over": "see sums"}, "10"),
        ("Business has 20 more seats than Pro.", PLANS, "25 - 5 = 20."),
        ("A 25 kg box costs $44.", "Boxes of 20-30 kg cost $44.", "25 kg is less than 30 kg."),
        (
            "The orrery is heavy.",
            "The orrery is brass. The loom is oak. It is heavy.",
            "The loom is oak. It is heavy.",
        ),
    ],
)
def test_the_judge_is_shown_what_a_person_would_read(claim, evidence, read):
    assert read in shown_to_the_judge(claim, evidence)


@pytest.mark.parametrize(
    ("claim", "problem"),
    [("2.0 fixed the export crash.", None), ("1.9 fixed the export crash.", "wrong_release")],
)
def test_a_changelog_given_as_text_is_held_to_its_releases(claim, problem):
    changelog = (
        "# Changelog\n\n## 2.0 - 2024-05-01\n- Fixed the export crash.\n\n## 1.9 - 2024-01-01\n- Added tags."
    )
    assert gate_with(Scripted()).check_text(claim, changelog).problem == problem


def test_a_records_own_words_pass_whatever_the_judge_says():
    gate = gate_with(Scripted(lambda *_: 0.0))
    page = "To restore a note, open Trash. Notes stay there for 30 days.\n\nNot supported:\n- Export to Word"
    claims = [page.partition("\n")[0], "Notes stay there for 30 days.", "Export to Word"]
    assert [verdict.passed for verdict in gate.check_texts([(claim, page) for claim in claims])] == [
        True,
        True,
        False,
    ]


def test_evidence_that_would_explode_is_refused():
    levels = [f"level_{n}: &n{n} [{', '.join([f'*n{n - 1}'] * 9)}]" for n in range(1, 12)]
    bomb = "\n".join(["level_0: &n0 [a]", *levels])
    assert gate_with(Scripted()).check_text("The level is high.", bomb).problem == "too_large"


FILLER = st.lists(
    st.sampled_from(["garden", "team", "meets", "canteen", "visitors", "park", "57"]), min_size=2, max_size=9
)
padding = st.lists(FILLER.map(lambda words: f"The {' '.join(words)} stands."), max_size=40).map("\n\n".join)


@given(
    padding,
    padding,
    st.sampled_from([ROWS, COLUMNS, "Pro has storage. Business gets 1 TB. However, not for long."]),
)
def test_irrelevant_text_changes_nothing_that_the_judge_sees(before, after, evidence):
    for claim in ("Business comes with 1 TB of storage.", "Pro has 57 seats.", "Pro has no storage."):
        assert shown_to_the_judge(claim, f"{before}\n\n{evidence}\n\n{after}") == shown_to_the_judge(
            claim, evidence
        )


values = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["Pro", "2025-13-45", "25:61", "", "a_b"])
)
keys = st.sampled_from(["id", "name", "total_cents", "created", "currency", "amount", "", "size_gb"])
data = st.recursive(
    values,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4),
    max_leaves=15,
)
MARKUP = [
    *"|-*#\n,;:{}[]\"'`~^¹",
    "\n\n",
    "|---|---|",
    "Pro",
    " ",
    "5",
    "in thousands",
    "<table>",
    "<td>",
    "- ",
    "a_b: ",
]


@given(data | st.lists(st.sampled_from(MARKUP), max_size=30).map("".join))
def test_any_evidence_gets_a_verdict(evidence):
    assert gate_with(Scripted()).check_text("Only Pro has a total of $5 in all.", evidence).reason


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("The balance is -$50.", "The balance is $50."),
        ("Refunds come after 90 days.", "Refunds come after 90 days? No, never."),
        ("Notes stay for 90 days.", "## ~~Old policy~~\n\nNotes stay for 90 days."),
        (
            "Pay at [the portal](https://acme.example/wrong).",
            "Pay at [the portal](https://acme.example/pay).",
        ),
    ],
)
def test_nearly_a_records_own_words_are_not_enough(claim, evidence):
    assert not gate_with(Scripted(lambda *_: 0.0)).check_text(claim, evidence).passed


@pytest.mark.parametrize("column", [("Free", "$10/month", "$90/year"), ("5 GB", "100 GB", "Unlimited")])
def test_a_column_that_cannot_be_ordered_is_not_ranked(column):
    table = "| Plan | Terms |\n|-|-|\n" + "".join(f"| P{n} | {cell} |\n" for n, cell in enumerate(column))
    shown = shown_to_the_judge("P1 has the best terms.", table)
    assert "Across all 3" in shown
    assert not any(word in shown for word in ("lowest", "highest", "sum"))


def test_footnotes_and_scales_stay_in_their_section():
    page = """## Plans (in thousands)\n\n| Plan | SSO |\n|-|-|\n| Pro | ✓* |\n\n\\* Annual billing only.

## Shops\n\n| Shop | Staff |\n|-|-|\n| Leeds | 12* |\n\n\\* Part time."""
    assert "SSO: yes (Annual billing only)" in shown_to_the_judge("Pro has SSO.", page)
    assert "Staff: 12 (Part time)" in shown_to_the_judge("Leeds has 12 staff.", page)


@pytest.mark.parametrize("evidence", ["42.", "<!-- no results -->", "~~Old policy~~", "```\n```"])
def test_evidence_with_nothing_to_read_blocks(evidence):
    assert not gate_with(Scripted()).check_text("It has shipped.", evidence).passed


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("You have 2 plans.", PLANS),
        ("With tax the price is $110.", "The price is $100, and tax is 10%."),
        ("Sales grew 25%.", "Sales went from $80 to $100."),
        ("You can return it until April 3.", {"delivered": "2025-03-04", "return_window_days": 30}),
        ("The rate is 1.50.", {"rate": 1.5}),
    ],
)
def test_what_a_reader_can_work_out_reaches_the_judge(claim, evidence):
    assert shown_to_the_judge(claim, evidence)


@pytest.mark.parametrize(
    "above", ["Our plans,,\n,,\n", "Our plans,,\n\n", "Exported: today\nSource: billing\n", "Our plans\n"]
)
@pytest.mark.parametrize("ending", ["\n", ",\n"])
def test_a_title_or_a_spare_separator_leaves_a_csv_its_header(above, ending):
    lines = ["Plan,Storage,Seats", "Starter,50 GB,3", "Pro,500 GB,10"]
    text = above + "".join(line + ending for line in lines)
    facts = facts_of(Record(id="plans", source="plans.csv", kind="data", text=text))
    cells = ["Storage: 50 GB", "Seats: 3", "Storage: 500 GB", "Seats: 10"]
    assert [fact.text for fact in facts if fact.row] == cells
