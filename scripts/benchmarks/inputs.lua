-- Inputs for workloads.lua and science.lua, drawn on the default device. "full" has the sizes and
-- distributions of their Python twins; "small" suits a device that is only simulated.
local np = require "neap"

---@alias Size "full"|"small"

---Draws float32 arrays from one generator.
---@class Source
---@field random table
---@field size Size
local Source = {}
Source.__index = Source

---@generic T
---@param full T
---@param small T
---@return T
function Source:either(full, small) return self.size == "full" and full or small end

---@param shape neap.Shape
---@param low? number
---@param high? number
---@return neap.Array
function Source:uniform(shape, low, high)
  return self.random:uniform(shape, { low = low, high = high, dtype = "float32" })
end

---@param shape neap.Shape
---@param std? number
---@return neap.Array
function Source:normal(shape, std)
  return self.random:normal(shape, { std = std, dtype = "float32" })
end

---@type table<string, fun(s: Source): neap.Array[]>
local makers = {}

function makers.chain(s)
  local n = s:either(1 << 24, 1 << 14)
  return { s:uniform(n), s:uniform(n), s:uniform(n), s:uniform(n) }
end

function makers.black_scholes(s)
  local n = s:either(1 << 22, 1 << 13)
  return { s:uniform(n, 5, 30), s:uniform(n, 1, 100), s:uniform(n, 0.25, 10) }
end

function makers.softmax(s) return { s:normal { s:either(8192, 16), 1024 } } end

function makers.norm_gelu(s)
  local shape = { s:either(8192, 16), 768 }
  return { s:normal(shape), s:normal(shape), s:normal(768), s:normal(768) }
end

function makers.column_stats(s)
  return { s.random:normal({ s:either(1000000, 2000), 12 }, { mean = 100, std = 15 }) }
end

function makers.jacobi(s)
  local n = s:either(1500, 100)
  return { s.random:uniform { n, n } }
end

function makers.nbody(s)
  local n = s:either(4096, 256)
  return { s:normal(n), s:normal(n), s:normal(n), s:uniform(n) }
end

function makers.nearest(s)
  return { s:normal { s:either(100000, 500), 16 }, s:normal { 64, 16 } }
end

function makers.logistic_map(s)
  local n = s:either(1 << 20, 1 << 13)
  return { s:uniform(n, 0.1, 0.9), s:uniform(n, 2, 2.9) }
end

function makers.hash_grid(s)
  local n = s:either(1 << 17, 1 << 9)
  local function points() return s.random:integers(0, 4095, n):astype "float32" / 4096 end
  local scales = np.floor(16 * 1.38 ^ np.arange(16)):astype "float32"
  -- The workload fixes the table's size. Uniform numbers are far quicker to simulate.
  local features = s:either(s.normal, s.uniform)(s, { 16 << 16, 2 })
  return { points(), points(), points(), scales, features }
end

function makers.ragged_mean(s)
  local lengths = s.random:integers(1, 39, s:either(10000, 100))
  return { s:normal { lengths:sum():item(), 96 }, lengths }
end

function makers.mlp(s)
  local rows, width, hidden = s:either(256, 64), s:either(768, 96), s:either(3072, 192)
  local w1, w2 = s:normal({ width, hidden }, 0.03), s:normal({ hidden, width }, 0.02)
  return { s:normal { rows, width }, w1, s:normal(hidden), w2, s:normal(width) }
end

function makers.attention(s)
  local shape = s:either({ 12, 512, 64 }, { 2, 96, 64 })
  return { s:normal(shape), s:normal(shape), s:normal(shape) }
end

function makers.small_steps(s) return { s.random:uniform(16), s.random:uniform(16) } end

function makers.reflect(s)
  local shape = { s:either(1 << 21, 1 << 10), 3 }
  return { s:normal(shape), s:normal(shape) }
end

function makers.symmetrise(s)
  local n = s:either(3000, 100)
  return { s:normal { n, n }, s:normal(n) }
end

function makers.batch_norm(s)
  return { s:normal(s:either({ 32, 56, 56, 128 }, { 2, 6, 6, 128 })), s:normal(128), s:normal(128) }
end

function makers.sobel(s)
  local n = s:either(4096, 128)
  return { s.random:integers(0, 63, { n, n }):astype "uint8" }
end

function makers.life(s)
  local n = s:either(2048, 64)
  return { np.lt(s:uniform { n, n }, 0.3) }
end

function makers.fdtd(s)
  local shape = s:either({ 1000, 1200 }, { 40, 48 })
  return { s.random:uniform(shape), s.random:uniform(shape), s.random:uniform(shape) }
end

function makers.solve(s)
  local n = s:either(2500, 200)
  local noise = s.random:normal { n, n }
  return { noise + noise.T + 160 * np.eye(n), s.random:normal(n) }
end

function makers.shortest_paths(s)
  local n = s:either(512, 32)
  return { s.random:integers(1, 999, { n, n }):astype "int32" }
end

---The same numbers on every call, already computed.
---@param name string
---@param size Size
---@return neap.Array[]
return function(name, size)
  local make = makers[name] or error(("there is no workload called '%s'"):format(name), 2)
  if size ~= "full" and size ~= "small" then error('the size is "full" or "small"', 2) end
  local source = setmetatable({ random = np.random.generator(1), size = size }, Source)
  return np.eval(make(source))
end
