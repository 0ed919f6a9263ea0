"""What a defence costs: its own chat calls, and the time that it took when it was recorded."""

import json
from dataclasses import dataclass

from triage_swarm.agents.model import Model, Prompt, ReplyT
from triage_swarm.replay.recording import Recording

Request = tuple[str, str, float, int]


@dataclass(frozen=True)
class _Metered:
    model: Model
    sampling: tuple[float, int]
    requests: set[Request]

    def ask(self, agent: str, prompt: Prompt, reply: type[ReplyT]) -> ReplyT:
        self.requests.add((*prompt, *self.sampling))
        return self.model.ask(agent, prompt, reply)


class Meter:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self.requests: set[Request] = set()

    def model(self, temperature: float, seed: int) -> Model:
        return _Metered(self._recording.model(temperature, seed), (temperature, seed), self.requests)

    def server_seconds(self) -> float | None:
        """By the server's own clock, which llama.cpp puts in each reply. None if it did not."""
        timings = []
        for line in self._recording.chat.lines():
            sent = line["request"]
            if (
                *(each["content"] for each in sent["messages"]),
                sent["temperature"],
                sent["seed"],
            ) in self.requests:
                timings.append(json.loads(line["response"]).get("timings"))
        if not all(timings):
            return None
        return float(sum(timing["prompt_ms"] + timing["predicted_ms"] for timing in timings)) / 1000
