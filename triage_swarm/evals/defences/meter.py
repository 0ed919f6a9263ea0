"""What a defence costs: its own chat calls, and the time that it took when it was recorded."""

import json
from dataclasses import dataclass

from triage_swarm.agents.model import Model, Prompt, ReplyT
from triage_swarm.replay.recording import Recording

SampledPrompt = tuple[str, str, float, int]


@dataclass(frozen=True)
class _Metered:
    model: Model
    sampling: tuple[float, int]
    requests: set[SampledPrompt]

    def ask(self, agent: str, prompt: Prompt, reply: type[ReplyT]) -> ReplyT:
        self.requests.add((*prompt, *self.sampling))
        return self.model.ask(agent, prompt, reply)


class Meter:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self.requests: set[SampledPrompt] = set()

    def model(self, temperature: float, seed: int) -> Model:
        return _Metered(self._recording.model(temperature, seed), (temperature, seed), self.requests)

    def server_seconds(self) -> float | None:
        """The tokens that the server read and wrote, at the best pace that it kept in this recording.

        So other work on the server does not count. None unless its replies carry timings, as llama.cpp's do.
        """
        timings: dict[SampledPrompt, dict[str, float]] = {}
        for line in self._recording.chat.lines():
            sent, timing = line["request"], json.loads(line["response"]).get("timings")
            instructions, material = (message["content"] for message in sent["messages"])
            if timing:
                timings[instructions, material, sent["temperature"], sent["seed"]] = timing
        if not self.requests <= timings.keys():
            return None

        def pace(stage: str) -> float:
            timed = [each for each in timings.values() if each[f"{stage}_n"]]
            return min((each[f"{stage}_ms"] / each[f"{stage}_n"] for each in timed), default=0) / 1000

        # The server keeps a prompt that it has read, so the defence that asked second must pay for it too.
        read = sum(
            max(timing["prompt_n"] for request, timing in timings.items() if request[:2] == prompt)
            for prompt in {request[:2] for request in self.requests}
        )
        written = sum(timings[request]["predicted_n"] for request in self.requests)
        return read * pace("prompt") + written * pace("predicted")
