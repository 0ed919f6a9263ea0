"""Each eval's figures are in the module of its name, imported only when that eval's report is written."""

from importlib import import_module

from pydantic import BaseModel

from triage_swarm.report.page.plots import Figure

PLOTTED = ("cascade", "stability", "defences", "drift", "debate")


def figures_for(name: str, result: BaseModel) -> list[Figure]:
    return list(import_module(f"{__name__}.{name}").figures(result)) if name in PLOTTED else []
