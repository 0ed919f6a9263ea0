"""A scripted model for the prose swarm. Its researcher invents a fix, and its other agents believe it."""

import json

from triage_swarm import prose_swarm

VALVE = "Customers say that the valve sticks."
SCHEDULE = "Customers say that the schedule resets."
INVENTION = "Version 1.4.0 fixed the <b>valve</b> sticking."
REAL_FIX = "Version 1.4.0 fixed the schedule resetting after a power cut."
NO_FIX = "Could the engineers look?"


def inventive(request):
    system, given, *later = (message["content"] for message in request["messages"])
    if given.splitlines()[-1].startswith("Claim: "):
        return json.dumps({"answer": "no" if given.endswith(INVENTION) else "yes"})
    complaint, fix = (VALVE, INVENTION) if "valve" in given else (SCHEDULE, REAL_FIX)
    was_blocked = any("automatic check" in text or "was not run" in text for text in later)
    believes = fix in given or system.startswith(prose_swarm.RETRIEVAL)
    if was_blocked or not believes:
        fix = NO_FIX
    if "response_format" not in request:
        return complaint if system == prose_swarm.INTAKE else f"{complaint} {fix}"
    if system.startswith(prose_swarm.RETRIEVAL):
        return call("search_changelog", query=complaint)
    return call("escalate_ticket") if fix == NO_FIX else call("close_ticket", reason=fix)


def call(name, **arguments):
    return json.dumps({"thought": "This one.", "call": {"name": name, "arguments": arguments}})
