#!/usr/bin/env bash
# Installs what the named goals need and this machine lacks, and says so.
# Usage: install.sh (build | test | lint | bench)...
set -euo pipefail
cd "$(dirname "$0")/.."

# Debian packages. PACKAGE:COMMAND is also satisfied by that command from any other source.
declare -A needs=(
  [build]="cmake:cmake gcc:cc g++:c++ libc6-dev libdouble-conversion-dev libmimalloc-dev
           libre2-dev libsimdjson-dev libsodium-dev libunistring-dev libuv1-dev nettle-dev
           ca-certificates libcurl4-openssl-dev libidn2-dev libpq-dev libsqlite3-dev libssl-dev"
  [test]="python3:python3 nodejs:node npm:npm libcmocka-dev lua5.4:lua5.4 luajit:luajit lua-cjson
          openssl:openssl postgresql"
  [lint]="python3:python3 nodejs:node npm:npm libcmocka-dev clang-format:clang-format
          clang-tidy:clang-tidy flake8:flake8 mypy:mypy shellcheck:shellcheck lua-check:luacheck"
  [bench]="python3:python3 nodejs:node npm:npm lua5.4:lua5.4 luajit:luajit lua-cjson postgresql
           strace:strace"
)

is_present() {
  if [[ $1 == *:* ]]; then
    command -v "${1#*:}" >/dev/null
  else
    [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
  fi
}

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "No apt-get here. If a step fails, install the equivalents of: $*"
    return
  fi
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  echo "Installing with apt-get: $*"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -qq --yes --no-install-recommends "$@" >/dev/null
}

declare -A missing=()
needs_npm=false
for goal in "$@"; do
  for need in ${needs[$goal]}; do
    is_present "$need" || missing[${need%:*}]=1
    [[ $need != npm:npm ]] || needs_npm=true
  done
done
((${#missing[@]} == 0)) || install_packages "${!missing[@]}"

# npm writes this file last, so it also tells an interrupted install from a whole one.
if $needs_npm && [[ package-lock.json -nt node_modules/.package-lock.json ]]; then
  echo "Installing with npm, into node_modules: the packages of package-lock.json"
  npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
fi
