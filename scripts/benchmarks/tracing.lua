-- Times a workload with and without a trace, under tracing.c. Prints the median seconds without,
-- and the median ratios to that of a traced call and of a second untraced one.
local np = require "neap"
local folder, name = arg[0]:match "^(.-)[^/]*$", arg[1]
local workload = dofile(folder .. "workloads.lua")[name]
local inputs = np.eval(dofile(folder .. "inputs.lua")(name, "full"))
local start_trace, stop_trace = rawget(_G, "start_trace"), rawget(_G, "stop_trace")

---@return number seconds
local function call()
  local start = np.clock()
  np.eval { workload(table.unpack(inputs)) }
  return np.clock() - start
end

---@param values number[]
---@return number
local function median(values)
  table.sort(values)
  return values[#values // 2 + 1]
end

for _ = 1, 5 do call() end
local plain, traced, again, deadline = {}, {}, {}, np.clock() + 3
while #plain < 15 or np.clock() < deadline do
  -- The first call after a change is left out, as opening and closing the file disturb it.
  call()
  local first, second = call(), call()
  start_trace()
  call()
  local with = call()
  stop_trace()
  local n = #plain + 1
  plain[n], traced[n], again[n] = second, with / second, first / second
end
print(median(plain), median(traced), median(again))
