// Flatten every order's tags into customer:tag labels, and keep the first of each.
const { inputs } = JSON.parse(require("fs").readFileSync(process.argv[2], "utf8"));

const labels = [];
for (const o of inputs.orders) {
  for (const tag of o.tags) labels.push(`${o.customer_id}:${tag}`);
}
const unique = [...new Set(labels)];
console.log(JSON.stringify({ all: labels.length, last: unique.slice(-3), unique: unique.length }));
