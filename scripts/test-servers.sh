#!/usr/bin/env bash
# Tests against a real Ollama, Ray cluster and Label Studio, which the tests start on free loopback ports.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! command -v ollama >/dev/null; then
  prefix="$PWD/.venv/ollama"
  if [ ! -x "$prefix/bin/ollama" ]; then
    if ! command -v micromamba >/dev/null; then
      echo "These tests need ollama on the PATH, or micromamba to install conda-forge's build of it." >&2
      exit 2
    fi
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge 'ollama=*=cpu*'
  fi
  PATH="$PATH:$prefix/bin"
fi

# In an environment of its own, as it pins versions of many packages that tipover uses too.
if ! command -v label-studio >/dev/null; then
  prefix="$PWD/.venv/label-studio"
  if [ ! -x "$prefix/bin/label-studio" ]; then
    .venv/bin/python -m venv "$prefix"
    "$prefix/bin/python" -m pip install --quiet --disable-pip-version-check label-studio==1.23.2
  fi
  PATH="$PATH:$prefix/bin"
fi

exec .venv/bin/pytest -m servers tests/servers "$@"
