-- Neap's side of programs.py. It prints the median seconds, and then a result to check.
local np = require "neap"
local measure = dofile((arg[0]:gsub("programs%.lua$", "measure.lua")))

local STEPS, CALLS = 1000000, 100000
local F32 = { dtype = "float32" }

---@param shape integer[]
---@return fun(): neap.Array
local function logistic_map(shape)
  local x = np.eval(np.full(shape, 0.3, F32))
  local run = np.compile(function(start)
    return select(2, np.while_loop(function(i) return i:lt(STEPS) end,
      function(i, v) return i + 1, 2.9 * v * (1 - v) end, 0, start))
  end)
  return function() return np.eval(run(x)) end
end

---@param shape integer[]
---@return fun(): neap.Array
local function moving_average(shape)
  local xs = np.eval(np.ones({ STEPS, table.unpack(shape) }, F32):copy())
  local run = np.compile(function(rows)
    return select(2, np.scan(function(mean, x)
      mean = 0.9 * mean + 0.1 * x
      return mean, mean
    end, np.zeros(shape, F32), rows))
  end)
  return function() return np.eval(run(xs)) end
end

---@return fun(): neap.Array
local function calls()
  local x, y = np.eval(np.full(16, 0.5, F32):copy(), np.full(16, 0.25, F32):copy())
  local step = np.compile(function(a, b) return a * b + 1 end)
  return function()
    local result = x
    for _ = 1, CALLS do
      result = step(result, y)
    end
    return np.eval(result)
  end
end

local makers = { call = calls, while_loop = logistic_map, scan = moving_average }
local run = makers[arg[1]] { tonumber(arg[2]) }
local _, seconds = measure(run)
print(seconds, run():mean():item())
