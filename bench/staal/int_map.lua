-- Balances under sparse account numbers: most payments add to one, and some look at another.
local balances, known, seed = {}, 0, 1
for _ = 1, tonumber(arg[1]) do
  seed = seed * 48271 % 2147483647
  local account = 1000003 + seed % 50000 * 7919
  balances[account] = (balances[account] or 0) + seed % 97
  if seed % 4 == 0 and balances[account + (seed % 3 * 7919 // 2)] then known = known + 1 end
end
local count, total = 0, 0
for _, amount in pairs(balances) do
  count = count + 1
  total = total + amount
end
print(string.format("[%d,%d,%d]", count, total, known))
