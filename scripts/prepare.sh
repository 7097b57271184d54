#!/bin/sh
# Installs the dependencies and builds, each only where it is out of date.
set -eu
cd "$(dirname "$0")/.."

outdated() {
  # A linked node_modules belongs to another checkout.
  [ -L node_modules ] && return 1
  [ ! -x node_modules/.bin/rolldown ] || [ package-lock.json -nt node_modules/.package-lock.json ]
}

if outdated; then
  echo "Installing dependencies" >&2
  # A global install from git passes its own settings down to this one.
  npm ci --ignore-scripts --include=dev --global=false --prefix . --no-audit --no-fund --loglevel=error >&2
fi

if [ ! -e dist/.built ] || [ -n "$(find apps libs prisma package-lock.json -type f -newer dist/.built | head -n 1)" ]; then
  echo "Building" >&2
  npm run --silent build >&2
fi
