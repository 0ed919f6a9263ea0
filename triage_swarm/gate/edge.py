"""Put a check on an edge of any LangGraph `StateGraph`, as a real node."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from pydantic import BaseModel

from triage_swarm.gate.claims import Claim, EdgeCheck, Verdict

if TYPE_CHECKING:
    from langgraph.graph import StateGraph

Builder: TypeAlias = "StateGraph[Any, Any, Any, Any]"


class Crossing(BaseModel, frozen=True):
    """One claim's attempt to cross one edge."""

    edge: str
    claim: Claim
    verdict: Verdict


def as_claim(item: Any) -> Claim:
    """Read a claim from a `Claim`, a dict or object with its fields, or bare text, which cites nothing."""
    return Claim(text=item) if isinstance(item, str) else Claim.model_validate(item, from_attributes=True)


def gate_edge(
    builder: Builder,
    sender: str | Sequence[str],
    receiver: str | Sequence[str],
    check: EdgeCheck,
    key: str = "claims",
    *,
    into: str | None = None,
    verdicts: str | None = None,
    to_claim: Callable[[Any], Claim] = as_claim,
) -> str:
    """Connect `sender` to `receiver` through `check`, and return the new node's name.

    The node reads the list under `key` and takes out the claims that are blocked. With `into`, it leaves
    `key` alone and writes there the claims that pass. Several senders are all waited for.

    A `Crossing` for each claim goes to the "custom" stream and to the state key `verdicts`, which is
    "verdicts" if the state has such a key.

    Call it after adding the other edges: it replaces a direct edge, and refuses a way around the gate.
    """
    # LangGraph takes a second to import, and checking claims outside a graph does not need it.
    from langgraph.config import get_stream_writer
    from langgraph.types import Overwrite

    senders, receivers = _names(sender), _names(receiver)
    edge = f"{'+'.join(senders)}:{'+'.join(receivers)}"
    name = f"gate_{edge.replace(':', '_to_')}"
    channels = builder.schemas[builder.state_schema]
    verdicts = verdicts or ("verdicts" if "verdicts" in channels else None)
    target = into or key
    for wanted in (key, target, verdicts):
        if wanted is not None and wanted not in channels:
            raise ValueError(f"the state has no key {wanted!r}; it has: {', '.join(channels)}")
    appends = _has_reducer(builder, target)
    _refuse_ways_around(builder, senders, receivers, shares_key=target == key)

    def gate(state: Any) -> dict[str, Any]:
        items = _read_list(state, key)
        claims = [to_claim(item) for item in items]
        crossings = [
            Crossing(edge=edge, claim=claim, verdict=verdict)
            for claim, verdict in zip(claims, check.check(claims) if claims else [], strict=True)
        ]
        for crossing in crossings:
            get_stream_writer()(crossing)
        passed = [item for item, crossing in zip(items, crossings, strict=True) if crossing.verdict.passed]
        update: dict[str, Any] = {verdicts: crossings} if verdicts else {}
        if not appends:
            update[target] = passed
        elif target == key:
            update[target] = Overwrite(passed)
        else:
            arrived = _read_list(state, target)
            update[target] = [item for item in passed if item not in arrived]
        return update

    # An overwrite discards what other nodes append in the same step, so that gate waits until they are done.
    builder.add_node(name, gate, input_schema=builder.state_schema, defer=appends and target == key)
    _rewire(builder, senders, name, receivers)
    return name


def _names(nodes: str | Sequence[str]) -> list[str]:
    return [nodes] if isinstance(nodes, str) else list(nodes)


def _read_list(state: Any, key: str) -> Sequence[Any]:
    value = state.get(key) if isinstance(state, Mapping) else getattr(state, key)
    if not isinstance(value, list | tuple | None):
        raise TypeError(f"the state key {key!r} must hold a list of claims, not {type(value).__name__}")
    return value or []


def _has_reducer(builder: Builder, key: str) -> bool:
    from langgraph.channels import BinaryOperatorAggregate, LastValue

    channel = builder.channels.get(key)
    if not isinstance(channel, BinaryOperatorAggregate | LastValue):
        raise ValueError(
            f"the gate cannot write to {key!r}, a {type(channel).__name__}; use a list as `into`"
        )
    return isinstance(channel, BinaryOperatorAggregate)


def _refuse_ways_around(builder: Builder, senders: list[str], receivers: list[str], shares_key: bool) -> None:
    for sender in senders:
        routes: list[Iterable[str]] = [
            branch.ends.values() if branch.ends else receivers for branch in builder.branches[sender].values()
        ]
        routes.append(builder.nodes[sender].ends or () if sender in builder.nodes else ())
        if reached := sorted({end for route in routes for end in route} & set(receivers)):
            raise ValueError(
                f"{sender!r} can route straight to {reached[0]!r}, around the gate; "
                "route it to a node of its own, and gate the edge from that node"
            )
    joins = {(starts, end) for starts, end in builder.waiting_edges if not set(starts) & set(senders)}
    for start, end in sorted(builder.edges | {(starts[0], end) for starts, end in joins}):
        if shares_key and end in receivers and start not in senders:
            raise ValueError(
                f"{start!r} can start {end!r} before the gate has run; list it among the senders, "
                "or have the gate write to a key of its own with `into`"
            )
        if shares_key and start in senders and end.startswith(f"gate_{start}_to_"):
            raise ValueError(f"{start!r} already has a gate; list both receivers in one call, or use `into`")


def _rewire(builder: Builder, senders: list[str], gate: str, receivers: list[str]) -> None:
    builder.add_edge(senders if len(senders) > 1 else senders[0], gate)
    for receiver in receivers:
        builder.edges -= {(sender, receiver) for sender in senders}
        joins = [
            starts for starts, end in builder.waiting_edges if end == receiver and set(starts) & set(senders)
        ]
        for starts in joins:
            builder.waiting_edges.remove((starts, receiver))
            builder.add_edge([gate, *(start for start in starts if start not in senders)], receiver)
        if not joins:
            builder.add_edge(gate, receiver)
