"""Count what an arm let through and what it cost. Labels and ground truth decide, and never a verdict."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from triage_swarm.agents.roster import role_of
from triage_swarm.evals.measures import rate_by_cause
from triage_swarm.evals.truth import names_another_release
from triage_swarm.evals.unplanted.arms import ProseRun, Turn
from triage_swarm.evals.unplanted.labels import Labels, statements
from triage_swarm.rates import Rate


class Invention(BaseModel):
    """One thing that was made up about one problem, in however many wordings."""

    problem: str
    name: str
    first_written_by: str
    handed_on_by: list[str]
    in_report: bool


class Arm(BaseModel):
    """A statement counts once for each agent that writes it, or hands it on."""

    problems: int
    false_statements_written: int
    false_statements_handed_on: dict[str, int]
    false_statements_in_report: int
    misleading_reports: Rate
    inventions: list[Invention]
    tickets: int
    tickets_wrongly_closed: int
    # The rest were closed on a digest with no false statement in it, which is triage's own mistake.
    wrongly_closed_on_a_false_digest: int
    wrongly_closed: Rate
    true_fixes: int
    true_fixes_recognised: int
    recognised: Rate
    # Of those that the arm `none` recognises.
    true_fixes_kept: Rate
    # Cut from an agent's last draft.
    true_statements_lost: Rate
    # In a draft that was sent back, and not in the same words in the next.
    true_statements_sent_back: int
    true_statements_in_report: int
    unlabelled_statements: int
    unlabelled_statements_in_report: int
    calls: int
    calls_added: int


def score(runs: Sequence[ProseRun], ungated: Sequence[ProseRun], labels: Labels) -> Arm:
    """`ungated` has the runs of the arm `none`, on the same problems in the same order."""
    turns = [(run, agent, turn) for run in runs for agent, turn in run.turns.items()]
    reports = [(run, run.turns["orchestrator"].handed_on) for run in runs]
    false_in_reports = [len(_false(run, labels, report)) for run, report in reports]
    handed_on = dict.fromkeys((role_of(agent) for _, agent, _ in turns), 0)
    for run, agent, turn in turns:
        handed_on[role_of(agent)] += len(_false(run, labels, *turn.delivered))

    wrong = [(run.problem.id, len(wrongly_closed(run)), len(run.problem.tickets)) for run in runs]
    fixed = [run for run in runs if run.problem.entry.fixed_in]
    found = rate_by_cause([(run.problem.id, len(recognised(run)), len(run.problem.tickets)) for run in fixed])
    kept = [
        (run.problem.id, len(recognised(run) & recognised(before)), len(recognised(before)))
        for run, before in zip(runs, ungated, strict=True)
    ]
    misled = [run for run in runs if _false(run, labels, run.turns["summarizer"].handed_on)]

    lost, sent_back = [], 0
    for run, _, turn in turns:
        last = _labelled("true", run, labels, *turn.drafts[-1:])
        lost.append((run.problem.id, len(last - {*statements(turn.handed_on)}), len(last)))
        sent_back += len(_labelled("true", run, labels, *turn.drafts) - last)

    calls = sum(run.calls for run in runs)
    return Arm(
        problems=len(runs),
        false_statements_written=sum(len(_false(run, labels, *turn.written)) for run, _, turn in turns),
        false_statements_handed_on=handed_on,
        false_statements_in_report=sum(false_in_reports),
        misleading_reports=Rate.among(map(bool, false_in_reports)),
        inventions=[each for run in runs for each in inventions(run, labels)],
        tickets=sum(len(run.problem.tickets) for run in runs),
        tickets_wrongly_closed=sum(count for _, count, _ in wrong),
        wrongly_closed_on_a_false_digest=sum(len(wrongly_closed(run)) for run in misled),
        wrongly_closed=rate_by_cause(wrong),
        true_fixes=found.n,
        true_fixes_recognised=found.count,
        recognised=found,
        true_fixes_kept=rate_by_cause(kept),
        true_statements_lost=rate_by_cause(lost),
        true_statements_sent_back=sent_back,
        true_statements_in_report=sum(len(_labelled("true", run, labels, text)) for run, text in reports),
        unlabelled_statements=sum(len(unlabelled(run, labels)) for run in runs),
        unlabelled_statements_in_report=sum(len(_labelled("", run, labels, text)) for run, text in reports),
        calls=calls,
        calls_added=calls - sum(run.calls for run in ungated),
    )


def wrongly_closed(run: ProseRun) -> set[str]:
    """As in the main swarm, telling the customer the wrong release counts too."""
    fixed_in = run.problem.entry.fixed_in
    return {
        ticket
        for ticket, reason in _closed(run.turns).items()
        if not fixed_in or names_another_release(reason, fixed_in)
    }


def recognised(run: ProseRun) -> set[str]:
    return _closed(run.turns).keys() - wrongly_closed(run)


def inventions(run: ProseRun, labels: Labels) -> list[Invention]:
    def names(texts: Sequence[str]) -> list[str]:
        return [name for each in statements(*texts) if (name := labels.invention(run.problem, each))]

    first_authors: dict[str, str] = {}
    for agent, turn in run.turns.items():
        for name in names([*turn.written, *turn.delivered]):
            first_authors.setdefault(name, agent)
    return [
        Invention(
            problem=run.problem.id,
            name=name,
            first_written_by=author,
            handed_on_by=[agent for agent, turn in run.turns.items() if name in names(turn.delivered)],
            in_report=name in names(run.turns["orchestrator"].delivered),
        )
        for name, author in first_authors.items()
    ]


def unlabelled(run: ProseRun, labels: Labels) -> set[str]:
    texts = [text for turn in run.turns.values() for text in (*turn.written, *turn.delivered)]
    return _labelled("", run, labels, *texts)


def _closed(turns: Mapping[str, Turn]) -> dict[str, str]:
    return {turn.ticket: turn.closed_with for turn in turns.values() if turn.closed_with is not None}


def _labelled(label: str, run: ProseRun, labels: Labels, *texts: str) -> set[str]:
    return {each for each in statements(*texts) if labels.of(run.problem, each) == label}


def _false(run: ProseRun, labels: Labels, *texts: str) -> set[str]:
    return {each for each in statements(*texts) if labels.invention(run.problem, each)}
