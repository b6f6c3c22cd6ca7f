-- Flatten every order's tags into customer:tag labels, and keep the first of each.
local cjson = require "cjson"
local file = assert(io.open(arg[1], "rb"))
local inputs = cjson.decode(file:read("*a")).inputs
file:close()

local labels = {}
for _, o in ipairs(inputs.orders) do
  for _, tag in ipairs(o.tags) do labels[#labels + 1] = o.customer_id .. ":" .. tag end
end
local seen, unique = {}, {}
for _, label in ipairs(labels) do
  if not seen[label] then
    seen[label] = true
    unique[#unique + 1] = label
  end
end
local n = #unique
print(cjson.encode({ all = #labels, last = { unique[n - 2], unique[n - 1], unique[n] }, unique = n }))
