"""What `eval unplanted` and `demo --unplanted` show."""

from triage_swarm.evals.unplanted import QUESTION
from triage_swarm.evals.unplanted.experiment import Unplanted
from triage_swarm.evals.unplanted.story import Story, Telling
from triage_swarm.report.figures import Figure, Findings, compared, listed, quoted, tabled
from triage_swarm.report.text import counted

TITLES = {"none": "With no check", "repaired": "With the gate, and one more try"}
TERMS = {
    "near miss": "A changelog entry that sounds like the fix for a problem, and is not.",
    "invention": "One thing that the model made up, in any wording.",
    "none": "No agent is checked.",
    "gated": "The gate checks every agent, and cuts the sentences that the records do not support.",
    "repaired": "As gated, but a blocked agent is first told why, and tries once more.",
    "critic": "As repaired, but the chat model does the checking, with the same records.",
}


def figures(result: Unplanted) -> Findings:
    arms = result.arms.items()
    harm = compared(
        "What gets through",
        f"The changelog has only a near miss for {counted(sum(result.near_misses.values()), 'problem')}. "
        "The intervals allow for the tickets of one problem ending alike.",
        "arm",
        {
            name: {
                "false statements written": arm.false_statements_written,
                "in the report": arm.false_statements_in_report,
                "misleading reports": arm.misleading_reports,
                "tickets wrongly closed": arm.wrongly_closed,
            }
            for name, arm in arms
        },
    )
    cost = compared(
        "What it costs",
        "A true statement is lost if it is cut from an agent's last draft.",
        "arm",
        {
            name: {
                "real fixes recognised": arm.recognised,
                "true statements lost": arm.true_statements_lost,
                "true in the report": arm.true_statements_in_report,
                "calls added": arm.calls_added,
            }
            for name, arm in arms
        },
    )
    spread = tabled(
        "How far false statements travel",
        "How many each role handed on.",
        "arm",
        {name: arm.false_statements_handed_on for name, arm in arms},
    )
    each = Figure(
        "Each invention",
        "",
        ["arm", "problem", "invention", "first written by", "agents handing it on", "in the report"],
        [
            [name, it.problem, it.name, it.first_written_by, len(it.handed_on_by), it.in_report]
            for name, arm in arms
            for it in arm.inventions
        ],
    )
    story = _hop_by_hop(result.story) if result.story else []
    return Findings(QUESTION, _answer(result), [harm, cost], [spread, *story, each], TERMS)


def story_figures(story: Story) -> Findings:
    before, after = map(_outcome, story.runs)
    answer = f'Nobody planted "{story.invention}". With no check, {before} With the gate, {after}'
    return Findings(QUESTION, answer, _hop_by_hop(story))


def _answer(result: Unplanted) -> str:
    none, repaired = result.arms["none"], result.arms["repaired"]
    tickets = (
        f"Tickets wrongly closed go from {none.tickets_wrongly_closed} to {repaired.tickets_wrongly_closed}, "
        f"and {repaired.true_fixes_kept.count} of the {none.true_fixes_recognised} rightly closed are kept."
    )
    answer = (
        f"On {counted(result.problems, 'problem')}, the reports hold "
        f"{counted(none.false_statements_in_report, 'false statement')} with no check, and "
        f"{repaired.false_statements_in_report} with the gate and one more try. {tickets}"
    )
    if not result.unlabelled_statements:
        return answer
    return (
        f"No label yet for {counted(result.unlabelled_statements, 'statement')}, so counts of true and false "
        f"ones are too low; --out writes labels.toml to fill in. {answer}"
    )


def _outcome(run: Telling) -> str:
    return (
        f"it is handed on by {counted(run.agents_holding_claim, 'agent')} and "
        f"{'reaches' if run.claim_in_report else 'misses'} the report, with "
        f"{counted(run.tickets_wrongly_closed, 'ticket')} wrongly closed."
    )


def _hop_by_hop(story: Story) -> list[Figure]:
    about = "The words are the model's own. Those labelled false are marked."
    return [
        listed(f"The invention that went furthest: {story.problem}", story.tickets, story.truth),
        *(quoted(TITLES[run.arm], about, run.speeches) for run in story.runs),
    ]
