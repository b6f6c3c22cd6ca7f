#!/usr/bin/env bash
# Refunds 200 orders through Staal tools over SQLite, is killed halfway, and goes on.
# Usage: demo.sh RUNLET
set -euo pipefail
executable=$(realpath "$1")
example=$(realpath "$(dirname "$0")/../examples/refunds")
folder=$(realpath "$(mktemp -d)")
trap 'rm -rf "$folder"' EXIT
cd "$folder"
for file in "$example"/*; do
  text=$(<"$file")
  printf '%s\n' "${text//\/var\/tmp\/sluice-demo/"$folder"}" >"${file##*/}"
done

say() {
  printf '\n== %s\n\n' "$1"
}

runlet() {
  echo "\$ runlet $*"
  "$executable" "$@" --config config.json
}

evaluate() {
  "$executable" run - --config config.json <<<"return $1"
}

answers() {
  grep -cs '"receipt"' job.journal || true
}

say "A person writes tools in Staal. This one may run one statement on one SQLite file"
sed -n '/^fn refund/,/^}/p' shop.staal
evaluate 'shop.stock()' >/dev/null

say "The owner's config offers them, and allows no refund over 5,000 cents"
cat config.json

say "A model writes one Runlet program for all 200 orders"
cat refund_all.rnlt

say "A mistake in it is caught before any tool is called"
sed 's/order\.cents/order.cent/' refund_all.rnlt >mistake.rnlt
if runlet run mistake.rnlt; then
  echo "The mistake was not caught." >&2
  exit 1
fi

say "The right program is killed with refunds in flight"
echo "\$ runlet run refund_all.rnlt --journal job.journal &"
"$executable" run refund_all.rnlt --journal job.journal --config config.json &
job=$!
until [[ $(answers) -ge 60 ]]; do
  kill -0 "$job"
done
echo "\$ kill -9 $job"
kill -9 "$job"
wait "$job" 2>/dev/null || true
echo "The journal knows of $(answers) refunds. The database has: $(evaluate 'shop.totals()')"

say "It goes on from its journal. The limit refuses one order"
runlet resume refund_all.rnlt --journal job.journal

say "No order was refunded twice"
totals=$(evaluate 'shop.totals()')
echo "$totals"
[[ $totals == *'"orders":199,"refunds":199'* ]]

say "Next: README.md to put the gateway before your own servers"
