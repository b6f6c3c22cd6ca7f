#!/usr/bin/env bash
# Runs a list-then-detail program against the example server, then one with a mistake in it.
# Usage: demo.sh RUNLET
set -euo pipefail
runlet=$(realpath "$1")
cd "$(dirname "$0")/.."
TIMEFORMAT='(%2R s)'

say() {
  printf '\n== %s\n\n' "$1"
}

run() {
  echo "\$ runlet $*"
  "$runlet" "$@"
}

say "A program for a help desk's MCP server, on which each call takes 100 ms"
cat examples/overdue.rnlt

say "Calls that do not depend on each other overlap"
time run run examples/overdue.rnlt --config examples/config.json --format toon

say "The same calls, one at a time"
time run run examples/overdue.rnlt --config examples/one_at_a_time.json --format toon

say "A mistake is caught by the server's schemas before any tool is called"
if run run examples/mistake.rnlt --config examples/config.json; then
  echo "The mistake was not caught." >&2
  exit 1
fi

say "Next: docs/language.md for the language, README.md to connect your own servers"
