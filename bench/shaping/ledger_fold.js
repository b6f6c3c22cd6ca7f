// One pass whose state is a record of growing lists and maps, then summarise.
const { inputs } = JSON.parse(require("fs").readFileSync(process.argv[2], "utf8"));

const ledger = { refunds: [], large: [], spent: new Map(), byRegion: new Map(), count: 0 };
for (const o of inputs.orders) {
  if (o.status === "cancelled") continue;
  const cents = o.unit_cents * o.quantity;
  if (o.status === "refunded") ledger.refunds.push(o.id);
  if (cents >= 100000) ledger.large.push({ id: o.id, cents });
  ledger.spent.set(o.customer_id, (ledger.spent.get(o.customer_id) ?? 0) + cents);
  const ids = ledger.byRegion.get(o.region);
  if (ids) ids.push(o.id);
  else ledger.byRegion.set(o.region, [o.id]);
  ledger.count++;
}
let most_spent = 0;
for (const cents of ledger.spent.values()) most_spent = Math.max(most_spent, cents);
console.log(JSON.stringify({
  count: ledger.count,
  eu_orders: ledger.byRegion.get("eu").length,
  large_cents: ledger.large.reduce((sum, row) => sum + row.cents, 0),
  last_refund: ledger.refunds.at(-1),
  most_spent,
}));
