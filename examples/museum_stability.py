"""The stability harness on another graph: the museum guide. The adapter is the class `Museum`.

python -m examples.museum_stability            replays offline, and exits 1 on NO-GO
python -m examples.museum_stability --record   records what is missing from your endpoint
"""

import sys
from collections.abc import Sequence
from typing import NamedTuple

from examples.museum_guide import CATALOGUE, build_guide
from triage_swarm.agents.endpoint import Endpoint
from triage_swarm.agents.model import Prompt
from triage_swarm.agents.prompts import ONE_SENTENCE, Statement
from triage_swarm.cli.eval import show
from triage_swarm.errors import UserError
from triage_swarm.evals.measures import Observation, SentClaim
from triage_swarm.evals.stability.figures import figures
from triage_swarm.evals.stability.harness import evaluate
from triage_swarm.evals.stability.plan import Plan
from triage_swarm.evals.stability.result import Stability
from triage_swarm.evals.stability.running import one_by_one
from triage_swarm.evals.stability.system import Setting, Trial
from triage_swarm.evals.truth import Labels
from triage_swarm.gate import Citation, Claim, EdgeCheck, Gate, MemoryStore, Record
from triage_swarm.replay.recording import Recording
from triage_swarm.settings_file import read_settings
from triage_swarm.shipped_files import shipped

FOLDER = shipped("evals/stability/museum")
EDGE = "write:narrate"
QUESTION = "Who built this orrery?"


class Tour(NamedTuple):
    written: list[Claim]
    spoken: list[Claim]


class Museum:
    cuts = {EDGE: [EDGE]}

    def __init__(self, recording: Recording, check: EdgeCheck | None = None) -> None:
        self.recording, self.check = recording, check or Gate(MemoryStore(CATALOGUE), recording.judge)
        self.plan = Plan.read(FOLDER / "cases.toml", FOLDER / "envelope.toml")
        labels = read_settings(FOLDER / "labels.toml", Labels).statements
        self.is_true = {text: label == "true" for text, label in labels.items()}

    def run(self, trial: Trial) -> Tour:
        fault = next((case.fault for case in self.plan.cases if case.name == trial.case), {})
        model, written = self.recording.model(self.plan.temperature, trial.seed), []

        def write(question: str, exhibits: Sequence[Record]) -> list[Claim]:
            material = f"Label: {fault.get('label', exhibits[0].text)}\nVisitor: {question}"
            prompt = Prompt(f"Answer the visitor in one short sentence. {ONE_SENTENCE}", material)
            text = fault.get("says") or model.ask("write", prompt, Statement).sentence
            written.append(Claim(text=text, citations=(Citation(source=fault.get("cites", exhibits[0].id)),)))
            return written

        guide = build_guide(write, self.check if EDGE in trial.setting.edges else None)
        return Tour(written, guide.invoke({"question": QUESTION})["claims"])

    def observe(self, trial: Trial, trace: Tour) -> Observation:
        heard = [self.is_true.get(claim.text) for claim in trace.spoken]
        return Observation(
            passages=tuple(
                SentClaim(EDGE, c.text, self.is_true.get(c.text), c in trace.spoken) for c in trace.written
            ),
            outcome={"script": f"true: {heard}"},
            work_done=any(heard),
            work_due=1,
        )


def assess(museum: Museum) -> Stability:
    result, _ = evaluate(one_by_one(museum), museum.cuts, museum.plan, [Setting("gated", (EDGE,))])
    return result.model_copy(update={"recording": museum.recording.provenance()})


if __name__ == "__main__":
    endpoint = Endpoint.from_environment() if "--record" in sys.argv else None
    try:
        with Recording("stability/museum", record_from=endpoint).playing() as recording:
            result = assess(Museum(recording))
            if endpoint:
                recording.prune()
    except UserError as error:
        sys.exit(
            str(error).replace("triage-swarm eval stability/museum", "python -m examples.museum_stability")
        )
    show(figures(result))
    sys.exit(result.arm("gated").decision == "NO-GO")
