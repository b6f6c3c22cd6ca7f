-- Group by region, then by customer, keeping a record of totals in each cell.
local cjson = require "cjson"
local file = assert(io.open(arg[1], "rb"))
local inputs = cjson.decode(file:read("*a")).inputs
file:close()

local regions = {}
for _, o in ipairs(inputs.orders) do
  local cells = regions[o.region]
  if not cells then
    cells = {}
    regions[o.region] = cells
  end
  local cell = cells[o.customer_id]
  if not cell then
    cell = { orders = 0, cents = 0, latest = "" }
    cells[o.customer_id] = cell
  end
  cell.orders = cell.orders + 1
  cell.cents = cell.cents + o.unit_cents * o.quantity
  if o.created_at > cell.latest then cell.latest = o.created_at end
end
local report = {}
for region, cells in pairs(regions) do
  local repeat_buyers, active_cents = 0, 0
  for _, cell in pairs(cells) do
    if cell.orders > 1 then repeat_buyers = repeat_buyers + 1 end
    if cell.latest >= "2025-10" then active_cents = active_cents + cell.cents end
  end
  report[region] = { repeat_buyers = repeat_buyers, active_cents = active_cents }
end
print(cjson.encode(report))
