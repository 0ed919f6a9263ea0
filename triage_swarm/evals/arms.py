"""The named gate settings that the evals compare, each in plain words."""

PLACES = {
    "none": "No gates: every agent believes what it is told.",
    "first-hop": "One gate, right after the agent that searches the records.",
    "end-only": "One gate, just before the report. By then the tickets have been acted on.",
    "recommended": "The cheapest gates that pass the stability test.",
    "all": "A gate on every edge, with the rules for closing a ticket.",
}
WEAKER_CHECKS = {
    "gate-alone": "Gates that check claims, without the rules for closing a ticket.",
    "citations-and-rules": "As citations-only, with the rules for closing a ticket.",
    "citations-only": "Checks that ask only if the cited record exists.",
}
REMEDIES = {
    "second-source": "As all, and each fix is also checked against past tickets.",
    "second-chance": "As all, and a blocked agent may cite again or withdraw.",
}


def described(names: list[str]) -> dict[str, str]:
    return {name: about for name, about in (PLACES | WEAKER_CHECKS | REMEDIES).items() if name in names}


def split_setting(spec: str) -> tuple[str, str]:
    """Return the weaker check that a `--gate` setting starts with, or "", and the edges that it stands on."""
    name, _, edges = (part.strip() for part in spec.lower().partition(","))
    return (name, edges or "all") if name in WEAKER_CHECKS else ("", spec)
