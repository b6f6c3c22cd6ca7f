-- Prices orders: a discount, a capped fee, and tax rounded to the cent. Money is whole cents.
local function percent(amount, rate)
  local scaled = amount * rate + 50
  return (scaled // 100)
end

local function price(unit, quantity)
  local net = unit * quantity
  if net >= 20000 then net = net - percent(net, 10) end
  local fee = 30 + percent(net, 3)
  if fee > 900 then fee = 900 end
  return net + fee + percent(net, 8)
end

local revenue, largest, seed = 0, 0, 1
for _ = 1, tonumber(arg[1]) do
  seed = seed * 48271 % 2147483647
  local total = price(99 + seed % 9000, 1 + seed % 7)
  revenue = revenue + total
  if total > largest then largest = total end
end
print(string.format("[%d,%d]", revenue, largest))
