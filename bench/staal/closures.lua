-- A pipeline of map, filter and fold, whose functions capture variables.
local function map(items, change)
  local result = {}
  for i = 1, #items do result[i] = change(items[i]) end
  return result
end

local function filter(items, passes)
  local result, count = {}, 0
  for i = 1, #items do
    local item = items[i]
    if passes(item) then
      count = count + 1
      result[count] = item
    end
  end
  return result
end

local function fold(items, so_far, combine)
  for i = 1, #items do so_far = combine(so_far, items[i]) end
  return so_far
end

local function scaler(factor)
  return function(x) return x * factor + 1 end
end

local numbers = {}
for i = 1, 200 do numbers[i] = (i - 1) * 7 end
local total = 0
for n = 0, tonumber(arg[1]) - 1 do
  local divisor = 2 + n % 5
  local scaled = map(numbers, scaler(1 + n % 13))
  local kept = filter(scaled, function(x) return x % divisor ~= 0 end)
  total = fold(kept, total, function(so_far, x) return (so_far + x * divisor) % 1000000007 end)
end
print(string.format("%d", total))
