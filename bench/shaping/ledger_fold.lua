-- One pass whose state is a record of growing lists and maps, then summarise.
local cjson = require "cjson"
local file = assert(io.open(arg[1], "rb"))
local inputs = cjson.decode(file:read("*a")).inputs
file:close()

local refunds, large, spent, by_region, count = {}, {}, {}, {}, 0
for _, o in ipairs(inputs.orders) do
  if o.status ~= "cancelled" then
    local cents = o.unit_cents * o.quantity
    if o.status == "refunded" then refunds[#refunds + 1] = o.id end
    if cents >= 100000 then large[#large + 1] = { id = o.id, cents = cents } end
    spent[o.customer_id] = (spent[o.customer_id] or 0) + cents
    local ids = by_region[o.region]
    if ids then ids[#ids + 1] = o.id else by_region[o.region] = { o.id } end
    count = count + 1
  end
end
local large_cents, most_spent = 0, 0
for _, row in ipairs(large) do large_cents = large_cents + row.cents end
for _, cents in pairs(spent) do most_spent = math.max(most_spent, cents) end
print(cjson.encode({
  count = count,
  eu_orders = #by_region.eu,
  large_cents = large_cents,
  last_refund = refunds[#refunds],
  most_spent = most_spent,
}))
