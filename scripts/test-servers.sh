#!/usr/bin/env bash
# Tests against a real Ollama, llama.cpp, Ray cluster and Label Studio, which the tests start on free loopback ports.
set -euo pipefail
cd "$(dirname "$0")/.."

# Puts conda-forge's build of package $2 on the PATH, unless its program $1 is there.
provide() {
  command -v "$1" >/dev/null && return
  prefix="$PWD/.venv/$2"
  if [ ! -x "$prefix/bin/$1" ]; then
    if ! command -v micromamba >/dev/null; then
      echo "These tests need $1 on the PATH, or micromamba to install conda-forge's build of it." >&2
      exit 2
    fi
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$2=*=cpu*"
  fi
  PATH="$PATH:$prefix/bin"
}
provide ollama ollama
provide llama-server llama.cpp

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
