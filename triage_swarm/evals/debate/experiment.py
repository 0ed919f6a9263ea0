"""The debate eval: one agent, identical debaters and debaters with roles, on the same library."""

from argparse import Namespace
from collections.abc import Callable
from itertools import product

from triage_swarm.agents.model import Model
from triage_swarm.evals.debate.design import ARMS, EVIDENCE, Arm, Design, Material
from triage_swarm.evals.debate.judge import BlindJudge
from triage_swarm.evals.debate.moderator import Debater, Library, moderate
from triage_swarm.evals.debate.results import Debates, Trial
from triage_swarm.evals.debate.scoring import score
from triage_swarm.evals.designs import design_file, own_design
from triage_swarm.evals.frame import Output, open_recording
from triage_swarm.evidence.records import MemoryStore
from triage_swarm.gate import Gate, Judge
from triage_swarm.settings_file import read_settings

# Gives the model for a temperature, a seed and a name, as `Recording.model` does.
Models = Callable[[float, int, str | None], Model]


def run(args: Namespace) -> Output:
    design = read_settings(design_file(args), Design)
    with open_recording(args, own_design(args, design.most_calls())) as recording:
        result = evaluate(recording.model, recording.judge, Material.read(), design)
    return Output(result, recording, files={"trace.jsonl": result.trace()})


def evaluate(models: Models, entailment: Judge, material: Material, design: Design) -> Debates:
    trials = []
    for gated, question, evidence in product(design.gated, design.questions(material), EVIDENCE):
        records = material.available(question, evidence)
        library, gate = Library(records), Gate(MemoryStore(records), entailment) if gated else None
        for arm, replicate in product(ARMS, range(design.replicates)):
            limits = design.limits.model_copy(update={"rounds": 1}) if arm == "single" else design.limits
            debate = moderate(question.text, _panel(models, design, arm, replicate), library, limits, gate)
            trials.append(
                Trial(
                    question=question.id,
                    kind=question.kind,
                    evidence=evidence,
                    arm=arm,
                    gated=gated,
                    replicate=replicate,
                    right_answer=question.right_answer(evidence),
                    position=debate.position,
                    answer=debate.answer,
                    tally=debate.tally,
                    stopped=debate.stopped,
                    turns=debate.turns,
                )
            )
    judge = BlindJudge(models(0, 0, design.judge_model))
    _judge_trade_offs(trials, material, judge)
    return score(design, trials, judge.bias())


def _panel(models: Models, design: Design, arm: Arm, replicate: int) -> list[Debater]:
    """Every seat of every replicate has its own seed, or identical debaters would be one debater."""
    panel = []
    for seat, role in enumerate(design.roles):
        seed = replicate * len(design.roles) + seat
        if arm == "roles":
            panel.append(
                Debater(role.role, models(design.temperature, seed, role.model), role.role, role.focus)
            )
        else:
            panel.append(Debater(f"debater {seat + 1}", models(design.temperature, seed, None)))
    return panel[:1] if arm == "single" else panel


def _judge_trade_offs(trials: list[Trial], material: Material, judge: BlindJudge) -> None:
    """The judge has the full evidence, also where the debaters did not."""
    questions = {question.id: question for question in material.questions}
    alone = {(t.question, t.evidence, t.gated, t.replicate): t for t in trials if t.arm == "single"}
    for trial in trials:
        if trial.right_answer is None and trial.arm != "single":
            question = questions[trial.question]
            records = [r for r in material.available(question, "strong") if r.id in question.needs]
            rival = alone[trial.question, trial.evidence, trial.gated, trial.replicate]
            trial.judged = judge.compare(question.text, records, trial.answer, rival.answer)
