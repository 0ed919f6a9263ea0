import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.gate.stand_ins import Scripted, gate_with
from triage_swarm.errors import UserError
from triage_swarm.gate import Citation, CitationsExist, Claim, Gate, MemoryStore, Record, split_claim

TEXT = "Sync does not delete the user's `local` notes,\nsee [the guide](https://example.com/a) for 1.2.10."
STORE = MemoryStore(
    [
        Record(id="help.md:3", source="help.md", text=TEXT),
        Record(id="blank.md:1", source="blank.md", text=" "),
    ]
)
CLAIM = Claim(text="Sync keeps local notes.", citations=[Citation(source="help.md:3")])


def quoting(quote, source="help.md"):
    return Claim(text=CLAIM.text, citations=[Citation(source=source, quote=quote)])


def test_a_pass_answers_all_three_questions_and_carries_its_record():
    verdict = Gate(STORE, Scripted()).check_one(CLAIM)
    assert [(each.question, each.passed) for each in verdict.findings] == [
        ("exists", True),
        ("binds", True),
        ("entails", True),
    ]
    assert [record.id for record in verdict.records] == ["help.md:3"]
    assert "help.md:3" in verdict.reason


@pytest.mark.parametrize(
    "quote",
    ["", "the user’s local notes, see the guide", "SYNC  does\nnot", "Sync does not … notes", "for 1.2.10"],
)
def test_a_quote_survives_typography(quote):
    assert CitationsExist(STORE).check([quoting(quote)])[0].passed


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        (Claim(text="Sync keeps notes."), "cites nothing"),
        (quoting("", "other.md"), "no source"),
        (quoting("", "blank.md"), "no text"),
        (quoting("Sync deletes"), "does not contain"),
        (quoting("for 1.2.1"), "does not contain"),
        (quoting("..."), "does not contain"),
        (quoting("Sync does ... delete"), 'hides "not"'),
    ],
)
def test_a_bad_citation_blocks(claim, reason):
    for check in (CitationsExist(STORE), Gate(STORE, Scripted())):
        [verdict] = check.check([claim])
        assert not verdict.passed
        assert reason in verdict.reason


def test_the_judge_reads_the_record_and_not_just_the_quote():
    judge = Scripted()
    Gate(STORE, judge).check_one(quoting("delete the user's local notes"))
    assert "does not delete" in judge.pairs[0][0]


def test_the_last_sentence_of_long_evidence_is_found_with_what_qualifies_it():
    judge = Scripted()
    evidence = "Nothing much happened. " * 5000 + "The bridge opened. However, it shut again."
    gate_with(judge).check_text("The bridge is open.", evidence)
    assert judge.pairs == [("The bridge opened. However, it shut again.", "The bridge is open.")]


def test_one_false_part_blocks_and_is_named():
    gate = Gate(STORE, Scripted(lambda _, statement: 0.0 if "tea" in statement else 1.0))
    claim = CLAIM.model_copy(update={"text": "Sync keeps local notes. Sync makes tea."})
    assert gate.check_one(claim).findings[-1].part == "Sync makes tea."
    assert [verdict.passed for _, verdict in gate.check_parts(claim)] == [True, False]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("Dr. Lee fixed 4.2.1 on Jan. 5. Tags work; search is slow.", 3),
        ("Export crashes. It was fixed in 2.3.", 1),
        ("Need a parser? It has one for text bodies.", 1),
    ],
)
def test_split_claim(text, parts):
    assert len(split_claim(text)) == parts


@pytest.mark.parametrize(
    ("claim", "evidence", "reason"),
    [
        (" ", "Text.", "claim is empty"),
        ("It works.", "\n...", "evidence is empty"),
        ("word " * 2000, "Text.", "characters"),
        ("It works.", "word " * 500_000, "characters"),
        ("Der Absturz wurde behoben.", "The crash was fixed.", "another language"),
        ("The crash was fixed.", "El error se corrigió en la última versión.", "another language"),
        ("Madrid es la capital de España.", "Madrid is the capital.", "another language"),
        ("[](link)", "Text.", "claim is empty"),
        ("崩溃已修复", "崩溃已经修复了", "another language"),
    ],
    ids=range(9),
)
def test_input_that_cannot_be_judged_blocks(claim, evidence, reason):
    verdict = gate_with(Scripted()).check_text(claim, evidence)
    assert not verdict.passed
    assert reason in verdict.reason


@pytest.mark.parametrize(
    "answer", [lambda *_: 1 / 0, lambda *_: float("nan"), lambda *_: 7, lambda *_: "yes"]
)
def test_a_failing_judge_blocks_and_is_asked_again(answer):
    judge = Scripted(answer)
    gate = Gate(STORE, judge)
    assert "the judge failed" in gate.check_one(CLAIM).reason
    judge.answer = lambda *_: 1.0
    assert gate.check_one(CLAIM).passed


def test_a_pair_that_breaks_the_judge_blocks_only_its_own_claim():
    gate = gate_with(Scripted(lambda _, statement: float("unreadable" if "Bad" in statement else "1")))
    verdicts = gate.check_texts([("Bad things work.", "Things work."), ("Good things work.", "Things work.")])
    assert [verdict.passed for verdict in verdicts] == [False, True]


def test_a_set_up_error_is_not_a_verdict():
    def missing(*_):
        raise UserError("no model")

    with pytest.raises(UserError):
        Gate(STORE, Scripted(missing)).check_one(CLAIM)


def test_six_edges_at_once_judge_a_claim_once():
    judge = Scripted(lambda *_: time.sleep(0.02) or 1.0)
    gate = Gate(STORE, judge)
    claims = [CLAIM.model_copy(update={"author": f"agent {number}"}) for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        assert all(verdict.passed for verdict in pool.map(gate.check_one, claims))
    assert len(judge.pairs) == 1


def test_parallel_edges_do_not_wait_for_each_others_judge():
    both_are_judging = threading.Barrier(2, timeout=10)
    gate = Gate(STORE, Scripted(lambda *_: float(both_are_judging.wait() >= 0)))
    claims = [CLAIM, CLAIM.model_copy(update={"text": "Local notes survive a sync."})]
    with ThreadPoolExecutor(2) as pool:
        assert [verdict.passed for verdict in pool.map(gate.check_one, claims)] == [True, True]


@pytest.mark.parametrize(("strictness", "passed"), [(0.3, True), (0.7, False)])
def test_strictness_is_how_sure_the_judge_must_be(strictness, passed):
    verdict = Gate(STORE, Scripted(lambda *_: 0.5), strictness=strictness).check_one(CLAIM)
    assert (verdict.passed, verdict.problem) == (passed, None if passed else "unsupported")
    assert "score" not in verdict.reason


def test_a_record_that_changes_is_judged_afresh():
    class Live:
        text = "Notes stay for 30 days."

        def lookup(self, source):
            return [Record(id=source, source=source, text=self.text)]

    store = Live()
    gate, claim = Gate(store, Scripted()), Claim(text=store.text, citations=[Citation(source="page")])
    assert gate.check_one(claim).passed
    store.text = "Notes stay for 7 days."
    assert not gate.check_one(claim).passed


PIECES = (
    "1.2 v3 2.0rc1 4.x 0 -7 1,000 2020 1990s 29 February May 0000-00-00 99/99/2020 % $ MB one hundred half a "
)
PIECES += "between and over before after from to fixed in ` ( ) , . ... tickets report ſ İ ٣ \ud800 \0 \n"
prose = st.lists(st.sampled_from(PIECES.split(" ")) | st.text(max_size=4), max_size=14).map(" ".join)


@given(prose, prose)
def test_any_text_gets_a_verdict_and_only_its_own_words_outrank_a_judges_no(claim, evidence):
    verdict = gate_with(Scripted(lambda *_: 0.0)).check_text(claim, evidence)
    assert not verdict.passed or verdict.reason.startswith("the words of")


@given(prose)
def test_any_claim_about_an_entry_gets_a_reason(text):
    entry = Record(
        id="c", source="c", text="Fixed 3 bugs in 1.2.", kind="changelog", release="2.0", shipped=True
    )
    claim = Claim.model_construct(text=text, citations=(Citation(source="c"),))
    assert Gate(MemoryStore([entry]), Scripted()).check_one(claim).reason


def test_importing_the_gate_loads_nothing_heavy():
    code = "import sys, triage_swarm.gate as g; g.Gate(); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"langgraph", "langchain_core", "onnxruntime", "numpy", "triage_swarm.agents"}


@pytest.mark.needs_models
def test_the_local_model_tells_a_paraphrase_from_another_bug():
    text = "Fixed a crash when exporting a note to PDF."
    entry = Record(id="c", source="c", text=text, kind="changelog", release="4.2.1", shipped=True)
    claims = {
        "Saving a note as a PDF stopped crashing in Larkpad 4.2.1.": True,
        "Release 4.2.1 fixed a crash when opening a shared notebook.": False,
        "Release 4.2.1 did not fix the crash when exporting a note to PDF.": False,
    }
    gate = Gate(MemoryStore([entry]))
    verdicts = gate.check([Claim(text=claim, citations=[Citation(source="c")]) for claim in claims])
    assert [verdict.passed for verdict in verdicts] == list(claims.values())
    pair = (text, "A crash was fixed.")
    assert gate.judge.score([pair]) == gate.judge.score([(text * 9, "It rains."), pair])[1:]
