"""Read evidence as a person would: into small facts, each of which knows its heading, row and column."""

from triage_swarm.gate.facts.fact import Fact, Row, Table
from triage_swarm.gate.facts.of_record import facts_of

__all__ = ["Fact", "Row", "Table", "facts_of"]
