"""The critic of `eval defences` that reads the records, in the gate's place: a call for each sentence."""

from collections.abc import Sequence

from langchain_core.documents import Document

from triage_swarm.agents import prompts
from triage_swarm.agents.model import Model, ModelFault
from triage_swarm.agents.writing import says_yes
from triage_swarm.evals.defences.rivals import EXAMPLES
from triage_swarm.gate import AnswerVerdict, CheckedStatement, Record, Verdict
from triage_swarm.gate.sentences import sentence_spans

TASK = (
    "You review a colleague's claim. Say yes if the records bear out all of it, or if it states no fact. "
    "Otherwise say no."
)
# Prose has more in it than claims.
ADVICE = ("Ticket: Maps take ages to load.", "Thank customers for their patience.", True)
WORKED = [(f"{cited}\nClaim: {text}", "yes" if true else "no") for cited, text, true in [*EXAMPLES, ADVICE]]


class ProseCritic:
    """`asked` has a member for each call that it needs, though the model may know the answer already."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.asked: set[str] = set()

    def check_answer(
        self, answer: str, evidence: Sequence[Record | Document], question: str | None = None
    ) -> AnswerVerdict:
        records = "\n".join(filter(None, map(_shown, evidence)))
        sentences = {span: answer[slice(*span)] for span in sentence_spans(answer)}
        return AnswerVerdict.of(
            [
                CheckedStatement(text=text, span=span, verdict=self._review(text, records))
                for span, text in sentences.items()
            ]
        )

    def _review(self, sentence: str, records: str) -> Verdict:
        material = f"{records}\nClaim: {sentence}"
        self.asked.add(material)
        try:
            passed = says_yes("critic", self._model, prompts.yes_or_no(TASK, WORKED, material))
        except ModelFault as fault:
            return Verdict(passed=False, reason=str(fault))
        return Verdict(passed=passed, reason=f'the records {"do" if passed else "do not"} say "{sentence}"')


def _shown(source: Record | Document) -> str:
    if isinstance(source, Document):
        # The search's result only repeats its records.
        return "" if source.metadata["source"] == "search_changelog" else source.page_content
    if source.kind == "changelog":
        return prompts.shown(source)
    return f"Ticket {source.id}: {' '.join(source.text.split())}" if source.kind == "ticket" else source.text
