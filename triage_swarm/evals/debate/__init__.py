"""Moderated debate: the protocol, an edge check built on it, and the eval that compares it with one agent."""

from typing import Any

from triage_swarm.evals.designs import add_design_option as add_arguments

__all__ = ["QUESTION", "add_arguments"]

QUESTION = "Does a debate answer better than one agent, and what does a gate on each turn change?"


def __getattr__(name: str) -> Any:
    """`DebateCheck` is imported only when asked for, so that `eval --help` is instant."""
    if name != "DebateCheck":
        raise AttributeError(name)
    from triage_swarm.evals.debate.check import DebateCheck

    return DebateCheck
