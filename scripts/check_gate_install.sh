#!/usr/bin/env bash
# Install the committed gate alone beside langchain, as users do. Weigh it, and run the examples' tests with it.
set -euo pipefail
most_megabytes=200
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH

"${PYTHON:-python3}" -m venv venv
pip=(venv/bin/pip --quiet)
bytes() { venv/bin/python -c 'import pathlib; print(sum(f.lstat().st_size for f in pathlib.Path("venv").rglob("*") if f.is_file()))'; }

"${pip[@]}" install langchain
before=$(bytes)
"${pip[@]}" install "git+file://$checkout#subdirectory=packaging/gate"
added=$((($(bytes) - before) / 1000000))
echo "The gate adds $added MB"
((added <= most_megabytes))
if venv/bin/pip freeze | grep -iE '^(chromadb|vcrpy|scipy|torch)\b'; then
  echo "The gate must not need that" >&2
  exit 1
fi

# Also the modules that are imported only when they are needed.
venv/bin/python - <<'PYTHON'
import importlib, pkgutil, triage_swarm
for module in pkgutil.walk_packages(triage_swarm.__path__, "triage_swarm."):
    if not module.name.endswith(".rst"):  # Only a corpus has such files, and reading them needs docutils.
        importlib.import_module(module.name)
PYTHON

"${pip[@]}" install pytest
git -C "$checkout" archive HEAD examples tests/gate/scripted.py tests/examples/test_examples.py | tar -x
venv/bin/python -m pytest -q -o markers=needs_models tests/examples/test_examples.py
