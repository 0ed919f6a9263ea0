"""How likely a model is to answer yes. At temperature 0, a slight lean would look like certainty."""

import logging
from collections.abc import Callable
from functools import cache
from statistics import fmean

from triage_swarm.agents.model import Prompt
from triage_swarm.agents.prompts import YES_OR_NO, YesNo
from triage_swarm.replay.recording import Recording

ChanceOfYes = Callable[[Prompt], float]

ONE_WORD = "Answer with one word: yes or no."
PROBE = Prompt("Answer the question.", "Is water wet?")
# If "yes" and "no" together are less likely than this, the model meant to say something else first.
ENOUGH_TO_READ = 0.5


class Chances:
    """Reads token probabilities where the endpoint has them, and otherwise samples at temperature 1."""

    def __init__(self, recording: Recording, samples: int) -> None:
        self._recording, self._samples = recording, samples
        self.of_yes: ChanceOfYes = cache(self._ask)
        self.questions_sampled = 0
        # A request that the endpoint refused is not on the cassette, so replay must not repeat it.
        was_accepted = any(line["request"].get("logprobs") for line in recording.chat.lines())
        self.can_read = (recording.is_recording or was_accepted) and self._read(PROBE) is not None
        if recording.is_recording and not self.can_read:
            logging.getLogger(__name__).warning(
                "The endpoint gives no token probabilities, so each question takes %d calls.", samples
            )

    def _ask(self, prompt: Prompt) -> float:
        chance = self._read(prompt) if self.can_read else None
        return self._sample(prompt) if chance is None else chance

    def _read(self, prompt: Prompt) -> float | None:
        asked = Prompt(f"{prompt.instructions} {ONE_WORD}", prompt.material)
        tokens = self._recording.model().first_tokens("verifier", asked)
        yes = sum(chance for token, chance in tokens.items() if token.strip().lower() == "yes")
        no = sum(chance for token, chance in tokens.items() if token.strip().lower() == "no")
        return yes / (yes + no) if yes + no >= ENOUGH_TO_READ else None

    def _sample(self, prompt: Prompt) -> float:
        self.questions_sampled += 1
        asked = Prompt(f"{prompt.instructions} {YES_OR_NO}", prompt.material)
        models = [self._recording.model(temperature=1, seed=seed) for seed in range(self._samples)]
        return fmean(model.ask("verifier", asked, YesNo).answer == "yes" for model in models)
