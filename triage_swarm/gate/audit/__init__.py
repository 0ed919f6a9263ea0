"""Grade each claim in a piece of prose against a corpus."""

from triage_swarm.gate.audit.grades import Grade, Graded, audit

__all__ = ["Grade", "Graded", "audit"]
