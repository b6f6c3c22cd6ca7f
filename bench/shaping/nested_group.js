// Group by region, then by customer, keeping a record of totals in each cell.
const { inputs } = JSON.parse(require("fs").readFileSync(process.argv[2], "utf8"));

const regions = new Map();
for (const o of inputs.orders) {
  let cells = regions.get(o.region);
  if (!cells) regions.set(o.region, (cells = new Map()));
  let cell = cells.get(o.customer_id);
  if (!cell) cells.set(o.customer_id, (cell = { orders: 0, cents: 0, latest: "" }));
  cell.orders++;
  cell.cents += o.unit_cents * o.quantity;
  if (o.created_at > cell.latest) cell.latest = o.created_at;
}
const report = {};
for (const [region, cells] of regions) {
  const summary = { repeat_buyers: 0, active_cents: 0 };
  for (const cell of cells.values()) {
    if (cell.orders > 1) summary.repeat_buyers++;
    if (cell.latest >= "2025-10") summary.active_cents += cell.cents;
  }
  report[region] = summary;
}
console.log(JSON.stringify(report));
