// Parse each order's time, and total the orders by the week and by the hour of the day.
const { inputs } = JSON.parse(require("fs").readFileSync(process.argv[2], "utf8"));

const hour = 3600000;
const week = 7 * 24 * hour;
const events = inputs.orders.map((o) => ({ at: Date.parse(o.created_at), cents: o.unit_cents * o.quantity }));
const weeks = new Map();
const hours = new Map();
for (const e of events) {
  const start = e.at - (e.at % week);
  weeks.set(start, (weeks.get(start) ?? 0) + e.cents);
  const h = Math.floor((e.at % (24 * hour)) / hour);
  hours.set(h, (hours.get(h) ?? 0) + 1);
}
const format = (ms) => new Date(ms).toISOString().replace(".000", "");
console.log(JSON.stringify({
  by_hour: Object.fromEntries([...hours].map(([h, count]) => [`h${h}`, count])),
  by_week: Object.fromEntries([...weeks].map(([start, cents]) => [format(start), cents])),
}));
