"""Consensus drift: what a scoring rule and a row of approvals do to a verifier's will to look."""

from triage_swarm.evals.designs import add_design_option as add_arguments

__all__ = ["QUESTION", "add_arguments"]

QUESTION = (
    "Do verifiers stop looking at the evidence when they are paid to agree, or when peers have approved?"
)
