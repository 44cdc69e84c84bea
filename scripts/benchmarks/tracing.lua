-- Times a workload with and without a trace, under tracing.c. Prints the median seconds without,
-- and the median ratios to that of a traced batch and of a second untraced one.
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

-- The mean of at least 20 ms of calls, after one that opening or closing the file has disturbed.
---@return number seconds
local function batch()
  call()
  local total, count = 0, 0
  while total < 0.02 do total, count = total + call(), count + 1 end
  return total / count
end

for _ = 1, 5 do call() end
local plain, traced, again, deadline = {}, {}, {}, np.clock() + 6
while #plain < 15 or np.clock() < deadline do
  local first, second = batch(), batch()
  start_trace()
  local with = batch()
  stop_trace()
  local n = #plain + 1
  plain[n], traced[n], again[n] = second, with / second, first / second
end
print(median(plain), median(traced), median(again))
