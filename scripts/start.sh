#!/bin/sh
# `npm start [-- PATH]`: from a fresh clone to a running daemon.
set -eu
checkout="$(cd "$(dirname "$0")/.." && pwd)"

sh "$checkout/scripts/prepare.sh"
"$checkout/node_modules/.bin/tsx" "$checkout/scripts/install-programs.ts"

# npm runs scripts in the checkout, but a relative PATH is from where the user typed it.
cd "${INIT_CWD:-.}"
exec node "$checkout/dist/node/driftline.js" serve --demo "$@"
