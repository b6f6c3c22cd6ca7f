-- Counts the words of generated lines, and finds the commonest.
local SYLLABLES = { "ka", "lo", "mir", "ne", "os", "pra", "qui", "ru", "sen", "ti", "ul", "ver" }

local function word(number)
  local letters = SYLLABLES[number % 12 + 1]
  if number < 12 then return letters end
  return letters .. word((number // 12))
end

local lines, seed = {}, 1
for i = 1, 2000 do
  local words = {}
  for j = 1, 12 do
    seed = seed * 48271 % 2147483647
    words[j] = word(seed % (1 + seed % 20011))
  end
  lines[i] = table.concat(words, " ")
end

local counts = {}
for n = 0, tonumber(arg[1]) - 1 do
  for each in lines[n % 2000 + 1]:gmatch("[^ ]+") do
    counts[each] = (counts[each] or 0) + 1
  end
end

local distinct, commonest, most = 0, "", 0
for each, seen in pairs(counts) do
  distinct = distinct + 1
  if seen > most or (seen == most and each < commonest) then commonest, most = each, seen end
end
print(string.format('[%d,"%s",%d]', distinct, commonest, most))
