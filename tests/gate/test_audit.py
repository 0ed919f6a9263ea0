import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.gate.stand_ins import gate_with
from triage_swarm.evidence.records import MemoryStore, Record
from triage_swarm.gate.audit import audit
from triage_swarm.gate.statement_kinds import StatementKind
from triage_swarm.gate.words import stems


def entry(line, text, release="1.2.0"):
    place = {"id": f"docs/CHANGELOG.md:{line}", "source": "docs/CHANGELOG.md", "line": line}
    return Record(**place, text=text, kind="changelog", release=release, shipped=release is not None)


RECORDS = [
    entry(3, "Fixed the sticking door.", release=None),
    entry(7, "Added an oven lamp."),
    entry(8, "Removed the steam tray."),
    Record(id="help.md:5", source="help.md", line=5, text="The timer runs for 90 minutes."),
    Record(id="T-7", source="queue.csv", kind="ticket", text="The fan rattles."),
]
LAMP = "Version 1.2.0 added an oven lamp"


class WordJudge:
    def score(self, pairs):
        return [float(self.says_yes(*pair)) for pair in pairs]

    def says_yes(self, text, claim):
        if claim == StatementKind.ASSERTS_NOTHING:
            return text.endswith("?") or text.startswith(("Thanks", "We recommend", "Report"))
        if claim == StatementKind.ATTRIBUTED:
            return "customer says" in text
        return stems(claim) - stems("version release says") <= stems(text)


def grade(document, judge=None, **options):
    return audit(document, RECORDS, gate_with(judge or WordJudge(), MemoryStore(RECORDS)), **options)


@pytest.mark.parametrize(
    "document",
    [
        f"{LAMP}.",
        f"{LAMP} [docs/CHANGELOG.md:7].",
        f"{LAMP}. [CHANGELOG.md:7]",
        f"{LAMP} (see changelog.md, line 7).",
        f"{LAMP} (`corpus/docs/CHANGELOG.md:6-8`).",
        f'{LAMP} [CHANGELOG.md: "an oven lamp"].',
        f"{LAMP} ([source](docs/CHANGELOG.md#L7)).",
        "Version 1.2.0 added an [oven lamp](docs/CHANGELOG.md#120).",
        f"According to CHANGELOG.md, {LAMP}.",
        f"CHANGELOG.md says that {LAMP}.",
        f"{LAMP}.[^a]\n\n[^a]: See CHANGELOG.md:7, under Added.",
        f"{LAMP} [1].\n\n[1]: CHANGELOG.md",
        f"{LAMP}.\n\nSources: CHANGELOG.md, help.md",
    ],
)
def test_every_way_of_citing_leads_to_the_record(document):
    [claim] = grade(document)
    assert (claim.claim, claim.grade, claim.records) == (f"{LAMP}.", "supported", ("docs/CHANGELOG.md:7",))
    assert bool(claim.citations) == (document != f"{LAMP}.")


@pytest.mark.parametrize(
    ("suffix", "document"),
    [(".html", f"<p>{LAMP} <a href='CHANGELOG.md'>[1]</a>.</p>"), (".rst", f"{LAMP} `1 <CHANGELOG.md>`_.")],
)
def test_links_in_other_markup(suffix, document):
    [claim] = grade(document, suffix=suffix)
    assert (claim.grade, claim.citations[0].source) == ("supported", "CHANGELOG.md")


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ("Version 1.2.1 added an oven lamp.", "unsupported"),
        ("The sticking door is fixed.", "unsupported"),
        ("Penguins eat krill.", "unsupported"),
        ("The oven reads its settings.txt daily.", "unsupported"),
        ("## Sticking door fixed in 1.2.0", "unsupported"),
        ("I think the door was fixed in 1.2.0.", "unsupported"),
        (f"{LAMP} [CHANGELOG.md:8].", "unsupported"),
        (f"{LAMP} [help.md].", "unsupported"),
        (f"{LAMP} [CHANGELOG.md:999].", "citation not matched"),
        (f"{LAMP} [CHANGELOG.md:7, invented.md].", "citation not matched"),
        (f'{LAMP} [CHANGELOG.md: "a grill"].', "citation not matched"),
        (f"{LAMP} (Baker et al., 2024).", "citation not matched"),
        ("A customer says the fan rattles [T-8].", "citation not matched"),
        ("A customer says the fan rattles [T-7].", "supported"),
        ("Version 1.2.0 added an oven lamp and removed the steam tray.", "supported"),
        (f"{LAMP} (manual.pdf).", "not checked"),
        (f"{LAMP} (https://example.com/CHANGELOG.md).", "not checked"),
        (f"{LAMP} [manual.pdf, CHANGELOG.md].", "supported"),
        ("Was the door fixed in 1.2.0?", "not a factual claim"),
        ("We recommend a calm reply.", "not a factual claim"),
        ("Thanks for your patience!", "not a factual claim"),
    ],
)
def test_grades(document, expected):
    assert [claim.grade for claim in grade(document, textless=["manual.pdf"])] == [expected]


def test_a_partly_supported_claim_names_the_part_that_fails():
    [claim] = grade(f"{LAMP}, and the timer runs for 60 minutes.")
    assert (claim.grade, claim.combines_claims) == ("partly supported", True)
    assert claim.failed_parts == ("the timer runs for 60 minutes",)
    assert "90 minutes" in claim.reason


def test_claims_that_rest_on_another_are_marked():
    document = (
        f"# Report\n\n{LAMP}. Therefore the oven is bright.\n\n```\nnot prose\n```\n\n"
        "The bread burns because the timer is slow."
    )
    assert [(claim.line, claim.rests_on, claim.combines_claims) for claim in grade(document)] == [
        (3, None, False),
        (3, f"{LAMP}.", False),
        (9, "the timer is slow", True),
    ]


def test_what_the_judge_could_not_read_is_not_called_unsupported():
    class Broken:
        def score(self, pairs):
            raise TimeoutError

    assert grade(f"{LAMP}.", Broken())[0].grade == "not checked"
    german = (
        "Die Lampe wurde heute endlich in den großen Ofen eingebaut und leuchtet schön [help.md:5] timer."
    )
    assert grade(german)[0].grade == "not checked"


@given(
    st.lists(st.sampled_from([*'[]().:"#^\n`<>\ue000\ue001', " ", "0", "a.md", "word", "T-7", "see "])).map(
        "".join
    )
)
def test_any_text_can_be_graded(document):
    assert not any("\ue000" in claim.claim for claim in grade(document))
