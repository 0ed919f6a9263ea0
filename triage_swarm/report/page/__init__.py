"""report.html: one file that fetches nothing. Python works out all it shows; its script shows and hides."""

from triage_swarm.report.page.render import eval_page, run_page
from triage_swarm.report.page.scene import AnswerKey, Scene

__all__ = ["AnswerKey", "Scene", "eval_page", "run_page"]
