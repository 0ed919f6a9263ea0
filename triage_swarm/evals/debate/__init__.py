"""Moderated debate: the protocol, an edge check built on it, and the eval that compares it with one agent."""

from triage_swarm.evals.debate.check import DebateCheck

__all__ = ["DebateCheck"]
