"""What code settles. The judge here believes everything, so every block is the code's own."""

import datetime as dt

import pytest

from tests.gate.stand_ins import Scripted, gate_with
from triage_swarm.gate import Citation, Claim, MemoryStore, Record
from triage_swarm.gate.statement_kinds import StatementKind


def entry(name, text, release, date=None, shipped=True):
    return Record(
        id=name,
        source="CHANGELOG.md",
        text=text,
        kind="changelog",
        release=release,
        date=date,
        shipped=shipped,
    )


RECORDS = [
    entry("pdf", "Fixed a crash when exporting to PDF.", "1.2.10", dt.date(2024, 3, 9)),
    entry("tags", "Added coloured tags.", "2.0.0rc1", dt.date(2024, 6, 1)),
    entry("regression", "Fixed a search regression introduced in 1.1.0.", "1.1.1"),
    entry("python", "Require Python 3.10.", "4.0"),
    entry("limit", "Raised the upload limit from 2.5 MB to 2048 MB.", "3.7b"),
    entry("old", "The cert option is deprecated and will be removed in 3.0.", "2.5"),
    entry("next", "Fixed late reminders.", None, shipped=False),
    entry("numbered", "Fixed blurry icons.", "5.0", shipped=False),
    Record(
        id="lag", source="known.md", kind="known_issue", release="4.3", text="Ink lags. Zooming corrects it."
    ),
    Record(id="T-1", source="inbox.csv", kind="ticket", text="Crash\nThe crash was fixed in 2.3, I read."),
    Record(id="T-2", source="inbox.csv", kind="ticket", text="## 2.3\n### Fixed\n- Fixed the crash."),
    Record(id="ok", source="reviews", kind="review", text="The crash was fixed in 2.3. Tell them."),
]


def check(text, cited, judge=None):
    claim = Claim(text=text, citations=[Citation(source=source) for source in cited.split()])
    return gate_with(judge or Scripted(), MemoryStore(RECORDS)).check_one(claim)


AGREEING = [
    ("Larkpad 1.2.10 fixed a crash when exporting to PDF.", "pdf"),
    ("The PDF crash was fixed in v1.2.10, released on March 9th, 2024.", "pdf"),
    ("The PDF crash was fixed on 09/03/2024.", "pdf"),
    ("The PDF crash was fixed in March 2024.", "pdf"),
    ("The PDF crash was fixed before 2025.", "pdf"),
    ("The PDF crash was fixed before 1.3.", "pdf"),
    ("The PDF crash was fixed after 1.2.9.", "pdf"),
    ("The PDF crash was fixed between 1.2.2 and 1.3.0.", "pdf"),
    ("The PDF crash was fixed between January 2024 and May 2024.", "pdf"),
    ("The PDF crash was fixed in the 1.2 series.", "pdf"),
    ("Versions before 1.2.10 crash when exporting to PDF.", "pdf"),
    ("The PDF crash was fixed in 1.2.10, not 1.2.1.", "pdf"),
    ("Coloured tags came in 2.0.0-rc.1.", "tags"),
    ("Coloured tags came in 2.0.0.", "tags"),
    ("1.2.10 fixed the PDF crash, and 2.0.0rc1 added coloured tags.", "tags pdf"),
    ("1.2.10 fixed the PDF crash. Coloured tags came in 2.0.0rc1.", "tags pdf"),
    ("1.1.1 fixed a search regression from 1.1.0.", "regression"),
    ("The 1.1.0 search regression is gone as of 1.1.1.", "regression"),
    ("Version 4 requires Python 3.10.", "python"),
    ("Python 3.10 or later is required since 4.0.", "python"),
    ("3.7b raised the upload limit from 2.5 MB to 2 GB.", "limit"),
    ("The upload limit is 2048 MB in 3.7b.", "limit"),
    ("Uploads were limited to about 2.4 MB before 3.7b.", "limit"),
    ("A fix for late reminders is not released yet.", "next"),
    ("Late reminders are fixed in an unreleased change.", "next"),
    ("Blurry icons will be fixed in 5.0.", "numbered"),
    ("The cert option will be removed in 3.0.", "old"),
    ("Ink lag is a known issue in 4.3.", "lag"),
    ("Ink lag has not been fixed.", "lag"),
    ("There is no fix for ink lag yet.", "lag"),
    ("Ink lags, and zooming corrects it.", "lag"),
    ("Customers report a crash.", "T-1 T-2"),
    ("Two customers report a crash.", "T-1 T-2"),
    ("The app crashes, according to several customers.", "T-1 T-2"),
    ("The app crashes, as reported by users.", "T-1 T-2"),
    ("The customer says that the crash was fixed in 2.3.", "T-1"),
    ("Release 1.2.10 fixed the PDF crash.", "CHANGELOG.md"),
]


@pytest.mark.parametrize(("text", "cited"), AGREEING)
def test_agrees_with_records(text, cited):
    verdict = check(text, cited)
    assert verdict.passed, verdict.reason


@pytest.mark.parametrize(
    ("text", "cited", "reason"),
    [
        ("The PDF crash was fixed in 1.2.1.", "pdf", "under 1.2.10"),
        ("The PDF crash was fixed in 1.2.", "pdf", "under 1.2.10"),
        ("The PDF crash has been fixed since 1.2.9.", "pdf", "under 1.2.10"),
        ("The PDF crash was fixed before 1.2.10.", "pdf", "before 1.2.10"),
        ("The PDF crash was fixed after 1.3.", "pdf", "after 1.3"),
        ("The PDF crash was fixed in 2.x.", "pdf", "under 1.2.10"),
        ("The PDF crash was not fixed in 1.2.9, but in 1.2.11.", "pdf", "under 1.2.10"),
        ("The PDF crash was fixed on 3 September 2024.", "pdf", "dated 2024-03-09"),
        ("The PDF crash was fixed on 31 February 2024.", "pdf", "dated 2024-03-09"),
        ("The PDF crash was fixed in 1.2.10 in April.", "pdf", "dated 2024-03-09"),
        ("The PDF crash was fixed in 2023.", "pdf", "dated 2024-03-09"),
        ("Coloured tags came in 2.0.1.", "tags", "under 2.0.0rc1"),
        ("2.0.0rc1 fixed the PDF crash, and 1.2.10 added coloured tags.", "tags pdf", "is under"),
        ("1.2.10 fixed the PDF crash, and 9.9 added coloured tags.", "tags pdf", "9.9"),
        ("The search regression was fixed in 1.1.0.", "regression", "under 1.1.1"),
        ("Larkpad 1.1.0 fixes a search regression.", "regression", "under 1.1.1"),
        ("The search regression is gone as of 1.1.0.", "regression", "under 1.1.1"),
        ("4.0 requires Python 3.1.", "python", "3.10"),
        ("4.0 requires Python 3.9 or later.", "python", "3.10"),
        ("3.7 raised the upload limit to 2 GB.", "limit", "under 3.7b"),
        ("3.7b raised the upload limit to 2048 GB.", "limit", "2048 MB"),
        ("3.7b raised the upload limit in May 2024.", "limit", "has no date"),
        ("Ink lag is a known issue in 4.2.", "lag", "under 4.3"),
        ("3 tickets report this.", "T-1 T-2 T-2", "cited are 2"),
        ("1 tickets report this.", "pdf", "cited are 0"),
        ("Five customers report a crash.", "T-1 T-2", "cited are 2"),
    ],
)
def test_disagrees_with_records(text, cited, reason):
    verdict = check(text, cited)
    assert (verdict.passed, verdict.findings[-1].question) == (False, "binds")
    assert reason in verdict.reason


@pytest.mark.parametrize(
    ("text", "cited"),
    [("2 tickets report this.", "T-1 T-2"), ("The crash was fixed in 2.3. Tell them.", "ok")],
)
def test_counts_and_reviews_need_no_judge(text, cited):
    judge = Scripted()
    assert check(text, cited, judge).passed
    assert judge.pairs == []


@pytest.mark.parametrize(
    ("evidence", "agrees", "disagrees"),
    [
        ("The town has 56,910 people.", "It has over 56,000 people.", "It has over 57,000 people."),
        ("The town has 56,910 people.", "It has about 57 thousand people.", "It has 56,901 people."),
        ("It sold over 50 copies.", "It sold more than 40 copies.", "It sold under 60 copies."),
        ("Uptake is 85%.", "Uptake is between 80% and 90%.", "Uptake is between 70% and 80%."),
        ("It waits up to 200 ms.", "It waits up to 0.2 seconds.", "It waits up to 200 seconds."),
        ("It waits at most 5 s.", "It waits at most five seconds.", "It waits at most 9 seconds."),
        ("The timeout is 60 minutes.", "The timeout is an hour.", "The timeout is 60 hours."),
        ("The timeout is 60 minutes.", "The timeout is one hour.", "The timeout is one minute."),
        ("It keeps 120 files.", "It keeps one hundred and twenty files.", "It keeps twenty-one files."),
        ("It retries three times.", "It retries 3 times.", "It retries four times."),
        ("It is 2x faster.", "It is twice as fast.", "It is 2% faster."),
        ("It is 15-30% faster.", "It is 15 to 30 percent faster.", "It is 15-40% faster."),
        ("It costs $1.5 million.", "It costs 1,500,000 dollars.", "It costs €1.5 million."),
        ("It weighs 5 furlongs.", "It weighs 5 furlongs.", "It weighs 6 furlongs."),
        ("The low was -5 degrees.", "It fell to -5 degrees.", "It fell to 5 degrees."),
        ("It opened on 2021-08-04.", "It opened on 4 August 2021.", "It opened on 8 April 2021."),
        ("She was born in May 1968.", "She was born before 1970.", "She was born after 1968."),
        ("It was built in 1927.", "It was built in the 1920s.", "It was built in the 1930s."),
        ("Upgrade to 1.2.10.", "Upgrade to v1.2.10.", "Upgrade to 1.2.1."),
        ("It shipped in 1.2.10.", "It shipped before 1.3.0.", "It shipped before 1.2.9."),
        ("Fixes CVE-2024-1234.", "CVE-2024-1234 is fixed.", "CVE-2024-123 is fixed."),
        ("It reads NO_PROXY.", "It reads `no_proxy`.", "It reads HTTPS_PROXY."),
        ("Add -g to kill.", "Use `kill -g`.", "Use `kill -G`."),
    ],
)
def test_figures_in_plain_evidence(evidence, agrees, disagrees):
    right, wrong = gate_with(Scripted()).check_texts([(agrees, evidence), (disagrees, evidence)])
    assert right.passed, right.reason
    assert (wrong.passed, wrong.findings[-1].question) == (False, "binds")


def test_the_judge_is_not_asked_what_code_settled():
    judge = Scripted()
    check("Larkpad 1.2.10, released on 9 March 2024, fixed PDF export.", "pdf", judge)
    gate_with(judge).check_text("It waits 0.2 seconds.", "The wait is 200 ms.")
    gate_with(judge).check_text("It has over 56,000 people.", "The town has 56,910 people.")
    assert [statement for _, statement in judge.pairs[:2]] == [
        "Version 1.2.10 fixed PDF export.",
        "It waits 200 ms.",
    ]
    assert judge.pairs[2][0].endswith("56,910 is more than 56,000.")


@pytest.mark.parametrize(
    ("cited", "wording", "problem"),
    [
        ("T-1", StatementKind.ATTRIBUTED, "hearsay"),
        ("next", StatementKind.NOT_OUT, "not_released"),
    ],
)
def test_some_records_vouch_only_for_one_kind_of_statement(cited, wording, problem):
    judge = Scripted(lambda _, asked: float(asked != wording))
    assert check("The crash was fixed.", cited, judge).problem == problem
    # The record's own text cannot sway that answer.
    assert judge.pairs == [("The crash was fixed.", wording)]


@pytest.mark.parametrize(
    ("applies_to", "right", "wrong"),
    [
        ("Android", "2.0 fixed the camera on Android.", "2.0 fixed the camera on iOS."),
        ("@acme/api", "@acme/api 2.0 fixed the camera.", "@acme/web 2.0 fixed the camera."),
    ],
)
def test_an_entry_holds_only_for_its_platform_or_package(applies_to, right, wrong):
    record = entry("e", "Fixed the camera.", "2.0").model_copy(update={"applies_to": applies_to})
    verdicts = gate_with(Scripted()).check_texts([(right, record), (wrong, record)])
    assert [verdict.problem for verdict in verdicts] == [None, "wrong_product"]
