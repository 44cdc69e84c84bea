-- Times the workloads on a GPU beside plain copies, and tiny launches beside an empty kernel.
-- Usage: neap --device cuda bench.lua full|small TIMES NAME..., with $NEAP_PROBE set.
-- A NAME is a workload or "launches". The file TIMES gets each workload's name and seconds.
local np = require "neap"
local here = arg[0]:match "^(.-)[^/]*$"
local workloads = dofile(here .. "workloads.lua")
local make_inputs = dofile(here .. "../benchmarks/inputs.lua")
local measure = dofile(here .. "../benchmarks/measure.lua")
local sketch = dofile(here .. "sketch.lua")

local size, times = arg[1], assert(io.open(arg[2], "w"))
local TOLERANCE = { float32 = 1e-4, float64 = 1e-10 } -- as in run.py
local EXACT = 1e-12 -- for integers, whose sketches are summed in float64
local WIDTH = { bool = 1, uint8 = 1, int32 = 4, int64 = 8, float32 = 4, float64 = 8 }

---@param arguments string
---@return number seconds
local function probe(arguments)
  local process <close> = assert(io.popen('"$NEAP_PROBE" ' .. arguments))
  return process:read "n" or error("the probe failed", 0)
end

---The speed of a copy that reads and writes this many bytes in all.
---@param bytes integer
---@return number gigabytes_a_second
local function copy_speed(bytes) return bytes / probe("copy " .. bytes // 2) / 1e9 end

---@param name string
---@return number[][] sketches
local function expected(name)
  local sketches = {}
  for line in io.lines(here .. "expected.txt") do
    local sums = line:match(("^%s %s (.*)"):format(name, size))
    if sums then sketches[#sketches + 1] = load("return {" .. sums:gsub(" ", ",") .. "}")() end
  end
  return sketches
end

---@param name string
---@param results neap.Array[]
---@param dtype neap.Dtype
local function check(name, results, dtype)
  local sketches = expected(name)
  if #results ~= #sketches then error(("%d results, not %d"):format(#results, #sketches), 0) end
  for i, result in ipairs(results) do
    if result.dtype ~= dtype then error(("result %d is %s"):format(i, result.dtype), 0) end
    local got, gap, norm = sketch(result), 0, 0
    for j, want in ipairs(sketches[i]) do
      gap, norm = gap + (got[j] - want) ^ 2, norm + want ^ 2
    end
    local relative = math.sqrt(gap / norm)
    local is_close = relative < (TOLERANCE[dtype] or EXACT) -- and not NaN
    if not is_close then error(("result %d has relative error %.1e"):format(i, relative), 0) end
  end
end

---@param arrays neap.Array[]
---@return integer
local function bytes_of(arrays)
  local total = 0
  for _, a in ipairs(arrays) do
    total = total + a.size * WIDTH[a.dtype]
  end
  return total
end

---@param name string
local function time_workload(name)
  local inputs = make_inputs(name, size)
  local function call() return np.eval { workloads[name](table.unpack(inputs)) } end
  local first, median = measure(call)
  np.reset_stats()
  local results = call()
  local kernels, bytes = np.stats().kernels, bytes_of(inputs) + bytes_of(results)
  check(name, results, inputs[1].dtype)
  local speed, copy = bytes / median / 1e9, copy_speed(bytes)
  local row = "%-14s %9.0f %10.3f %8d %8.1f %8.1f %10.1f %7.0f%%"
  local milliseconds, share = median * 1e3, 100 * speed / copy
  print(row:format(name, first * 1e3, milliseconds, kernels, bytes / 1e6, speed, copy, share))
  times:write(name, " ", median, "\n")
end

local function time_launches()
  local x = np.eval(np.random.uniform(256, { dtype = "float32" })) -- too large to be pinned
  local count = size == "full" and 1000 or 20
  local function print_row(title, loop, empty)
    local _, median = measure(loop)
    np.reset_stats()
    loop()
    local each = median / np.stats().kernels
    print(("%-26s %8.2f %13.2f"):format(title, each * 1e6, probe(empty .. " " .. count) * 1e6))
  end

  print(("\n%-26s %8s %13s"):format("microseconds a launch", "neap", "empty kernel"))
  print_row("waiting after each", function()
    for _ = 1, count do
      np.eval(x + 1)
    end
  end, "waited")
  print_row("queued, with one wait", function()
    local y = x
    for _ = 1, count do
      y = np.maximum(y, y:flip()) -- used at two indices, so the steps hardly fuse
    end
    np.eval(y)
  end, "queued")
end

local names, failed = { table.unpack(arg, 3) }, false
io.stdout:setvbuf "line"
if names[1] ~= "launches" then
  local bytes = size == "full" and 1 << 31 or 1 << 20
  print(("A large device-to-device copy: %.0f GB/s, read plus written."):format(copy_speed(bytes)))
  print "Times include recording and one wait. Each row's copy moves as many bytes as its workload."
  local columns = { "first ms", "median ms", "kernels", "MB", "GB/s", "copy GB/s", "of copy" }
  print(("%-14s %9s %10s %8s %8s %8s %10s %8s"):format("", table.unpack(columns)))
end
for _, name in ipairs(names) do
  local ok, message = pcall(name == "launches" and time_launches or time_workload, name)
  if not ok then print(("%-14s FAILED: %s"):format(name, message)) end
  failed = failed or not ok
  collectgarbage()
end
times:close()
os.exit(not failed, true)
