-- Parse each order's time, and total the orders by the week and by the hour of the day.
local cjson = require "cjson"
local file = assert(io.open(arg[1], "rb"))
local inputs = cjson.decode(file:read("*a")).inputs
file:close()

-- os.time reads its fields as local time, and is slower than counting the days.
local function parse_seconds(text)
  local y, m, d, hh, mm, ss = text:match("^(%d+)-(%d+)-(%d+)T(%d+):(%d+):(%d+)Z$")
  y, m = tonumber(y), tonumber(m)
  if m <= 2 then y, m = y - 1, m + 12 end
  local leap_days = math.floor(y / 4) - math.floor(y / 100) + math.floor(y / 400)
  local days = 365 * y + leap_days + math.floor((153 * (m - 3) + 2) / 5) + tonumber(d) - 719469
  return ((days * 24 + tonumber(hh)) * 60 + tonumber(mm)) * 60 + tonumber(ss)
end

local hour = 3600
local week = 7 * 24 * hour
local events = {}
for i, o in ipairs(inputs.orders) do
  events[i] = { at = parse_seconds(o.created_at), cents = o.unit_cents * o.quantity }
end
local weeks, hours = {}, {}
for _, e in ipairs(events) do
  local start = e.at - e.at % week
  weeks[start] = (weeks[start] or 0) + e.cents
  local h = math.floor(e.at % (24 * hour) / hour)
  hours[h] = (hours[h] or 0) + 1
end
local by_hour, by_week = {}, {}
for h, count in pairs(hours) do by_hour["h" .. h] = count end
for start, cents in pairs(weeks) do by_week[os.date("!%Y-%m-%dT%H:%M:%SZ", start)] = cents end
print(cjson.encode({ by_hour = by_hour, by_week = by_week }))
