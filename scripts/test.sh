#!/bin/sh
# `npm test [-- FILE]`: installs and builds what the tests need, then runs them.
set -eu
cd "$(dirname "$0")/.."

sh scripts/prepare.sh
node_modules/.bin/tsx scripts/install-programs.ts --tests
bash scripts/install-lab.sh
exec node_modules/.bin/vitest run "$@"
