"""triage.csv: one row for each ticket, under the user's own ids."""

import csv
import io

from triage_swarm.graph.run import Duplicate, Run
from triage_swarm.report.text import spreadsheet_text

COLUMNS = (
    "id",
    "title",
    "queue",
    "priority",
    "action",
    "reason",
    "citations",
    "duplicates",
    "matching_lines",
    "created",
    "fault",
    "urgent",
    "spike",
    "follow_up",
    "release",
    "reply",
    "since_last_run",
    "priority_basis",
)


def queue_csv(run: Run) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    spike_of = {ticket: spike.about for spike in run.spikes for ticket in spike.tickets}
    for outcome in run.outcomes:
        row = outcome.model_dump() | {
            "citations": "; ".join(citation.source for citation in outcome.citations),
            "duplicates": "; ".join(each.id for each in outcome.duplicates),
            "matching_lines": "\n".join(map(_matching_lines, outcome.duplicates)),
            "created": outcome.created.isoformat() if outcome.created else "",
            "spike": spike_of.get(outcome.id, ""),
        }
        writer.writerow(spreadsheet_text(row[column]) for column in COLUMNS)
    return text.getvalue()


def _matching_lines(match: Duplicate) -> str:
    about = ", ".join(filter(None, [f"{match.score:.2f}", match.status]))
    return f'{match.id} ({about}): "{match.candidate_line}" matches "{match.ticket_line}"'
