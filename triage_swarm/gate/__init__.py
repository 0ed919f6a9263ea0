"""The evidence gate: a claim crosses an edge only with evidence. It knows nothing of the swarm."""

from typing import TYPE_CHECKING, Any

from triage_swarm.evidence.records import EvidenceStore, MemoryStore, Record
from triage_swarm.gate.citations import CitationsExist
from triage_swarm.gate.claims import (
    AnswerVerdict,
    CheckedStatement,
    Citation,
    Claim,
    EdgeCheck,
    Finding,
    Problem,
    Verdict,
)
from triage_swarm.gate.core import Gate
from triage_swarm.gate.crossing import Crossing
from triage_swarm.gate.judge import Judge
from triage_swarm.gate.llm_judge import LlmJudge
from triage_swarm.gate.nli import NliJudge
from triage_swarm.gate.replies.policy import AnswerCheck, Unsupported
from triage_swarm.gate.sentences import split_claim, split_sentences
from triage_swarm.gate.versions import find_versions, parse_version
from triage_swarm.gate.wiring import HandoffCheck, gate_edge

if TYPE_CHECKING:
    from triage_swarm.gate.middleware import GateMiddleware

__all__ = [
    "AnswerCheck",
    "AnswerVerdict",
    "CheckedStatement",
    "Citation",
    "CitationsExist",
    "Claim",
    "Crossing",
    "EdgeCheck",
    "EvidenceStore",
    "Finding",
    "Gate",
    "GateMiddleware",
    "HandoffCheck",
    "Judge",
    "LlmJudge",
    "MemoryStore",
    "NliJudge",
    "Problem",
    "Record",
    "Unsupported",
    "Verdict",
    "find_versions",
    "gate_edge",
    "parse_version",
    "split_claim",
    "split_sentences",
]


def __getattr__(name: str) -> Any:
    """LangChain takes a second to import, and only the middleware needs it."""
    if name != "GateMiddleware":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from triage_swarm.gate.middleware import GateMiddleware

    return GateMiddleware
