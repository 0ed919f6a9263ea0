"""Put a check on an edge of any LangGraph `StateGraph`."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, cast, get_args, get_type_hints, runtime_checkable

from triage_swarm.gate.claims import Claim, EdgeCheck
from triage_swarm.gate.crossing import Crossing, admit_to_checkpoints, cross
from triage_swarm.gate.replies.policy import (
    RETRIES,
    WITHHELD,
    AnswerCheck,
    EvidenceSource,
    OnFail,
    Policy,
    names,
)

# LangGraph takes a second to import, and checking claims outside a graph does not need it. So all that
# needs it is imported where it is used.
if TYPE_CHECKING:
    from langgraph.graph import StateGraph

    from triage_swarm.gate.replies.outputs import Values

Builder: TypeAlias = "StateGraph[Any, Any, Any, Any]"
# From the edge's name and the state, to the update that the gate writes and what tried to cross.
Screen: TypeAlias = "Callable[[str, Values], tuple[Any, Sequence[Crossing]]]"


@runtime_checkable
class HandoffCheck(Protocol):
    """Checks a state key of your own design, where a list of claims will not do."""

    def check_handoff(self, edge: str, value: Any) -> tuple[Any, Sequence[Crossing]]:
        """Return what to write back to the key, and a record of all that tried to cross."""


def as_claim(item: Any) -> Claim:
    """Read a claim from a `Claim`, a dict or object with its fields, or bare text, which cites nothing."""
    from langchain_core.messages import BaseMessage

    if isinstance(item, BaseMessage):
        raise TypeError("a message is not a claim; to gate replies, declare the key as `list[AnyMessage]`")
    return Claim(text=item) if isinstance(item, str) else Claim.model_validate(item, from_attributes=True)


def gate_edge(
    builder: Builder,
    sender: str | Sequence[str],
    receiver: str | Sequence[str],
    check: EdgeCheck | AnswerCheck | HandoffCheck,
    key: str = "claims",
    *,
    into: str | None = None,
    verdicts: str | None = None,
    to_claim: Callable[[Any], Claim] = as_claim,
    evidence: EvidenceSource | None = None,
    retries: int = RETRIES,
    on_fail: OnFail = "withhold",
    withheld: str = WITHHELD,
    ignore: str | Sequence[str] = (),
) -> str:
    """Connect `sender` to `receiver` through `check`, and return the name of the node where it runs.

    If `key` holds messages or text, each reply is checked before the sender writes it, wherever it goes
    next. `evidence` and the options after it are those of `GateMiddleware`.

    If `key` holds claims, a new node takes out those that are blocked. With `into`, it leaves `key` alone
    and writes there the claims that pass. It waits for all senders, and replaces a direct edge.

    A `Crossing` for each goes to the "custom" stream, to callbacks, and to the state key `verdicts`, which
    is "verdicts" if the state has such a key. Call this after adding the other edges.
    """
    senders, receivers = list(names(sender)), list(names(receiver))
    channels = builder.schemas[builder.state_schema]
    verdicts = verdicts or ("verdicts" if "verdicts" in channels else None)
    for wanted in (key, into, verdicts):
        if wanted is not None and wanted not in channels:
            raise ValueError(f"the state has no key {wanted!r}; it has: {', '.join(channels)}")
    admit_to_checkpoints()

    if isinstance(check, HandoffCheck):
        _refuse_ways_around(builder, senders, receivers, shares_key=False)
        screen: Screen = lambda edge, state: check.check_handoff(edge, state.get(key))  # noqa: E731
        return _add_gate_node(builder, senders, receivers, screen, into or key, verdicts)

    holds_messages = _holds_messages(builder, key)
    holds_text = _holds_text(builder, key) or evidence is not None
    if (holds_messages or holds_text) and to_claim is as_claim:
        from triage_swarm.gate.replies.sender import gate_sender

        if not isinstance(check, AnswerCheck):
            raise TypeError(f"{key!r} holds replies, and {type(check).__name__} has no `check_answer`")
        if into:
            raise ValueError(f"leave out `into`: a reply is checked before it is written to {key!r}")
        policy = Policy(check, evidence, retries, on_fail, withheld, names(ignore))
        for each in senders:
            gate_sender(
                builder, each, receivers, policy, key, holds_messages=holds_messages, verdicts=verdicts
            )
        return senders[0]

    if on_fail != "withhold":
        raise ValueError(
            f"{key!r} is taken to hold claims, and `on_fail` is for replies; name their `evidence`"
        )
    target = into or key
    appends = _has_reducer(builder, target)
    _refuse_ways_around(builder, senders, receivers, shares_key=target == key)
    screen = _screen_claims(cast(EdgeCheck, check), to_claim, key, target, appends)
    # An overwrite discards what other nodes append in the same step, so that gate waits until they are done.
    return _add_gate_node(builder, senders, receivers, screen, target, verdicts, appends and target == key)


def _add_gate_node(
    builder: Builder,
    senders: list[str],
    receivers: list[str],
    screen: Screen,
    target: str,
    verdicts: str | None,
    defer: bool = False,
) -> str:
    from triage_swarm.gate.replies.outputs import values_of
    from triage_swarm.gate.streams import Streams

    edge = f"{'+'.join(senders)}:{'+'.join(receivers)}"
    name = f"gate_{edge.replace(':', '_to_')}"

    def gate(state: Any) -> dict[str, Any]:
        delivered, crossings = screen(edge, values_of(state))
        streams = Streams()
        for crossing in crossings:
            streams.announce(crossing, with_words=True)
        return {verdicts: list(crossings), target: delivered} if verdicts else {target: delivered}

    builder.add_node(name, gate, input_schema=builder.state_schema, defer=defer)
    _rewire(builder, senders, name, receivers)
    return name


def _screen_claims(
    check: EdgeCheck, to_claim: Callable[[Any], Claim], key: str, target: str, appends: bool
) -> Screen:
    from langgraph.types import Overwrite

    def screen(edge: str, state: "Values") -> tuple[Any, list[Crossing]]:
        items = _read_list(state, key)
        crossings = cross(edge, [to_claim(item) for item in items], check)
        passed = [item for item, crossing in zip(items, crossings, strict=True) if crossing.verdict.passed]
        if not appends:
            return passed, crossings
        if target == key:
            return Overwrite(passed), crossings
        arrived = _read_list(state, target)
        return [item for item in passed if item not in arrived], crossings

    return screen


def _read_list(state: "Values", key: str) -> Sequence[Any]:
    value = state.get(key)
    if not isinstance(value, list | tuple | None):
        raise TypeError(
            f"the state key {key!r} must hold a list of claims, not {type(value).__name__}; "
            "to gate a reply, declare the key as `str`"
        )
    return value or []


def _holds_messages(builder: Builder, key: str) -> bool:
    from langchain_core.messages import BaseMessage
    from langgraph.graph import add_messages

    def names_a_message(hint: Any) -> bool:
        is_message = isinstance(hint, type) and issubclass(hint, BaseMessage)
        return is_message or any(map(names_a_message, get_args(hint)))

    has_reducer = getattr(builder.channels[key], "operator", None) is add_messages
    return key == "messages" or has_reducer or names_a_message(_type_of(builder, key))


def _holds_text(builder: Builder, key: str) -> bool:
    return _type_of(builder, key) in (str, str | None)


def _type_of(builder: Builder, key: str) -> Any:
    return get_type_hints(builder.state_schema).get(key)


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
            # A checkpoint knows a join by its starts, in order.
            in_place = dict.fromkeys(gate if start in senders else start for start in starts)
            builder.add_edge(list(in_place), receiver)
        if not joins:
            builder.add_edge(gate, receiver)
