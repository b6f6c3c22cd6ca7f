-- Builds lists, sorts them, and finds each item's rank by binary search.
local function rank(sorted, wanted)
  local low, high = 1, #sorted + 1
  while low < high do
    local ends = low + high
    local middle = (ends // 2)
    if sorted[middle] < wanted then low = middle + 1 else high = middle end
  end
  return low - 1
end

local ranks, medians, seed = 0, 0, 1
for _ = 1, tonumber(arg[1]) do
  local numbers = {}
  for i = 1, 2000 do
    seed = seed * 48271 % 2147483647
    numbers[i] = seed % 100000
  end
  local sorted = table.move(numbers, 1, #numbers, 1, {})
  table.sort(sorted)
  for i = 1, #numbers do ranks = ranks + rank(sorted, numbers[i]) end
  medians = medians + sorted[1001]
end
print(string.format("[%d,%d]", ranks, medians))
