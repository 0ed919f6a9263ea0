"""The real parsers, for checking commands without running them."""

import argparse
import io
import re
import shlex
from contextlib import redirect_stderr, redirect_stdout
from unittest import mock

from tests.docs.pages import ROOT
from triage_swarm.cli.main import main


def parser_for(words):
    """`main` builds only the chosen command's parser, so stop it when it is about to use that."""

    class Built(Exception):
        pass

    def stop(parser, *_):
        raise Built(parser)

    with mock.patch.object(argparse.ArgumentParser, "parse_args", stop):
        try:
            main(words)
        except Built as built:
            return built.args[0]


def subcommands(parser):
    groups = [action for action in parser._actions if isinstance(action, argparse._SubParsersAction)]
    return {name: command for group in groups for name, command in group.choices.items()}


def faults_in_script(script):
    """Find `triage-swarm` commands that do not parse, and `make` targets that do not exist."""
    targets = re.findall(r"^([\w-]+):(?!=)", (ROOT / "Makefile").read_text(), re.M)
    faults = []
    for words in _commands(script):
        if words[0] == "make":
            wanted = [word for word in words[1:] if "=" not in word and not word.startswith("-")]
            faults += [f"the Makefile has no target {target}" for target in wanted if target not in targets]
        elif words[0].endswith("triage-swarm"):
            faults += _refusal(words[1:])
    return faults


def _commands(script):
    for line in script.replace("\\\n", " ").splitlines():
        for command in re.split(r"&&|[|;]", re.sub(r"(^|\s)#.*|\s\d?[<>].*", "", line)):
            words = shlex.split(command)
            while words and (re.match(r"\w+=", words[0]) or words[0] in ("$", "uv", "run")):
                words.pop(0)
            if words:
                yield words


def _refusal(words):
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as complaint:
        try:
            parser_for(words).parse_args(words)
        except SystemExit as stop:
            if stop.code:
                return [f"triage-swarm {shlex.join(words)}: {complaint.getvalue().splitlines()[-1]}"]
    return []
