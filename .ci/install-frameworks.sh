#!/usr/bin/env bash
# Installs the latest releases of the snapshot frameworks and hook managers that the tests run, under DIR.
# Needs npm and uv.
set -euo pipefail

[[ $# -eq 1 ]] || { echo "usage: $0 DIR" >&2; exit 2; }
mkdir -p "$1"
directory=$(cd "$1" && pwd)
# Without --ignore-scripts, lefthook installs its hooks in the repository that this script runs in.
npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$directory" \
    {jest,vitest,vite,husky,lefthook,lint-staged}@latest
uv venv --quiet --clear --no-project "$directory/venv"
uv pip install --quiet --python "$directory/venv" pytest syrupy approvaltests pre-commit prek
# pytest-textual-snapshot pins an old syrupy, so it has an environment of its own.
uv venv --quiet --clear --no-project "$directory/textual-venv"
uv pip install --quiet --python "$directory/textual-venv" pytest-textual-snapshot
