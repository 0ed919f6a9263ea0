"""What `GateMiddleware` costs beyond `check_answer`, early and late in a conversation of 200 turns.

python benchmarks/middleware.py

The chat model is scripted and takes no time. The same agent runs with and without the gate, turn by turn.
Every turn has its own order and reply, so that no check is answered from a cache.
"""

import time
from statistics import median

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from triage_swarm.gate import Gate, GateMiddleware

TURNS, WINDOW = 200, 20
LOOK_BACK = "What did my first order cost?"


def look_up_order(number: int) -> str:
    """Look an order up."""
    return f"Order B-{number} left with DHL. It holds {number % 7 + 2} lamps and cost ${number}.50."


class Clerk(BaseChatModel):
    _llm_type = property(lambda _: "scripted")

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *_, **__):
        if messages[-1].text == LOOK_BACK:
            return ChatResult(generations=[ChatGeneration(message=AIMessage("Order B-1000 cost $1000.50."))])
        number = 1000 + len(messages) // 4
        reply = AIMessage(f"Good news! DHL has picked up order B-{number}. You paid ${number}.50 for it.")
        if messages[-1].type == "human":
            call = {"name": "look_up_order", "args": {"number": number}, "id": str(number)}
            reply = AIMessage("", tool_calls=[call])
        return ChatResult(generations=[ChatGeneration(message=reply)])


class TimedGate:
    def __init__(self) -> None:
        self.gate, self.seconds, self.checks = Gate(), 0.0, 0

    def check_answer(self, answer, evidence, question=None):
        start = time.perf_counter()
        verdict = self.gate.check_answer(answer, evidence, question)
        self.seconds += time.perf_counter() - start
        self.checks += 1
        return verdict


def timed(agent, messages):
    start = time.perf_counter()
    after = agent.invoke({"messages": messages})["messages"]
    return time.perf_counter() - start, after


def main() -> None:
    gate = TimedGate()
    gate.gate.check_answer("The models are loaded.", "Loading has finished.")
    plain = create_agent(Clerk(), [look_up_order])
    gated = create_agent(Clerk(), [look_up_order], middleware=[GateMiddleware(gate)])
    messages, turns = [], []
    for _ in range(TURNS):
        asked, gate.seconds = [*messages, ("user", "And where is my next order?")], 0.0
        without, _ = timed(plain, asked)
        with_gate, messages = timed(gated, asked)
        turns.append((gate.seconds, with_gate - without - gate.seconds))
    print(f"{gate.checks} checks in {TURNS} turns. Medians for a turn:")
    for first in (0, (TURNS - WINDOW) // 2, TURNS - WINDOW):
        check, rest = (median(column) for column in zip(*turns[first : first + WINDOW], strict=True))
        print(
            f"turns {first + 1}-{first + WINDOW}: check_answer {check * 1000:.0f} ms, "
            f"middleware {rest * 1000:.1f} ms ({rest / check:.1%})"
        )
    gate.seconds = 0.0
    without, _ = timed(plain, [*messages, ("user", LOOK_BACK)])
    with_gate, after = timed(gated, [*messages, ("user", LOOK_BACK)])
    rest = with_gate - without - gate.seconds
    print(
        f"a reply about turn 1 ({after[-1].text}): check_answer {gate.seconds * 1000:.0f} ms, "
        f"middleware {rest * 1000:.1f} ms ({rest / gate.seconds:.1%})"
    )


if __name__ == "__main__":
    main()
