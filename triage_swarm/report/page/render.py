"""Fill the templates. Every value is escaped, and the page's policy allows only its own style and script."""

import base64
import hashlib
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from pydantic import BaseModel

from triage_swarm.agents.roster import AGENT_NAMES, ROSTER, agents_in, role_of
from triage_swarm.graph.edges import EDGES, ends
from triage_swarm.report.figures import Findings
from triage_swarm.report.morning import FOLLOW_UPS, closure, mark
from triage_swarm.report.page.scene import ROLES, Scene
from triage_swarm.report.text import counted, printable

FOLDER = Path(__file__).parent
ACTIONS = {
    "already_fixed": "closed as already fixed",
    "answer": "closed with an answer",
    "suggest_duplicate": "open, likely a duplicate",
    "escalate": "open, sent to a person",
}


def run_page(scene: Scene) -> str:
    return render("run.html", scene=scene)


def eval_page(
    name: str, result: BaseModel, scene: Scene | None = None, findings: Findings | None = None
) -> str:
    return render("eval.html", name=name, result=result, findings=findings, scene=scene)


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


def policy(served: bool) -> str:
    """The Content-Security-Policy. Only the page that `explore` serves may talk, and only to its server."""
    style_hash, script_hash = (
        base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        for text in (_asset("page.css"), script(served))
    )
    own_server = "; connect-src 'self'" if served else ""
    return (
        f"default-src 'none'; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'; "
        f"img-src data:; base-uri 'none'; form-action 'none'{own_server}"
    )


def script(served: bool) -> Markup:
    return _asset("page.js") + _asset("explore.js") if served else _asset("page.js")


@cache
def _asset(name: str) -> Markup:
    return Markup((FOLDER / name).read_text(encoding="utf-8"))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(FOLDER / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    leaving = {name: [edge for edge in EDGES if role_of(ends(edge)[0]) == name] for name in ROLES}
    agents = {name: agents_in(name) for name in ROSTER} | {"report": ("report",)}
    templates.globals.update(ROLES=ROLES, AGENTS=agents, LEAVING=leaving, ACTIONS=ACTIONS)
    templates.globals.update(AGENT_COUNT=len(AGENT_NAMES))
    templates.globals.update(asset=_asset, policy=policy, script=script)
    templates.globals.update(FOLLOW_UPS=FOLLOW_UPS, closure=closure, mark=mark)
    templates.filters["counted"] = counted
    return templates
