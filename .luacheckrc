-- The workloads run on both Lua 5.4 and LuaJIT.
std = "max"
