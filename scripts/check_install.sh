#!/usr/bin/env bash
# Install the committed project in a new environment, both ways that users do, and run the demo offline.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/empty"
cd "$scratch/empty"

"${PYTHON:-python3}" -m venv "$scratch/venv"
pip=("$scratch/venv/bin/pip" --quiet)
"${pip[@]}" wheel --no-deps --wheel-dir "$scratch" "$checkout"
for source in "$scratch"/*.whl "git+file://$checkout"; do
  "${pip[@]}" install "$source"
  HF_HOME="$scratch/no-models" HF_HUB_OFFLINE=1 "$scratch/venv/bin/triage-swarm" demo | grep BLOCKED >/dev/null
  echo "The demo works when installed from $source"
  "${pip[@]}" uninstall --yes triage-swarm
done
