-- Every way of sharing a kernel among a GPU's threads gives the CPU's bits.
local t = ...
local np = require "neap"

local KEEP = { keepdims = true }
np.random.seed(3)

---Inputs have both signs and many sizes, so that a sum in another order has other bits.
local function input(shape, dtype)
  local x = np.random.normal(shape) * np.exp(np.random.uniform(shape, { high = 6 }))
  return np.eval(x:astype(dtype))
end

local function agrees(name, fn, dtype, ...)
  local shapes = { ... }
  local sizes = type(shapes[1]) == "table" and table.concat(shapes[1], " x ") or shapes[1]
  t.test(("%s of %s %s"):format(name, sizes, dtype), function()
    local here, there = {}, {}
    for i, shape in ipairs(shapes) do
      here[i] = input(shape, dtype)
      there[i] = here[i]:to("cuda")
    end
    local want, got = np.eval { fn(table.unpack(here)) }, np.eval { fn(table.unpack(there)) }
    for i = 1, #want do
      t.equal(got[i].device, "cuda:0")
      if got[i]:tobytes() ~= want[i]:tobytes() then t.equal(got[i], want[i]) end
    end
  end)
end

for _, length in ipairs { 65, 511, 512, 513, 8191, 8193, 100001, 3000017 } do
  agrees("a sum", function(x) return x:sum(), (x * x):sum() end, "float32", length)
  agrees("extremes", function(x) return x:max(), x:min(), x:argmax() end, "float64", length)
end

for _, shape in ipairs {
  { 5, 17 }, { 3000, 3 }, { 700, 16 }, { 700, 17 }, { 33, 1025 }, { 2, 70001 }, { 40000, 5 },
  { 2050, 70 }, { 70, 9000 },
} do
  agrees("each sum", function(x) return x:sum(1), x:sum(2), x:sum() end, "float32", shape)
  agrees("integer sums", function(x) return x:sum(1), x:max(2), x:sum() end, "int16", shape)
end

for _, shape in ipairs { { 9, 70, 33 }, { 40, 3, 600 } } do
  agrees("sums over two axes", function(x)
    return x:sum { 1, 2 }, x:sum { 1, 3 }, x:sum { 2, 3 }, x:sum(2)
  end, "float64", shape)
end
agrees("sums in two stages", function(x) return x:sum { 1, 2 } end, "float32", { 32, 550, 128 })
agrees("a product", function(x)
  return (1 + x * 1e-4):prod(2), (1 + x * 1e-5):prod()
end, "float32", { 9, 3000 })

local function softmax(axis)
  return function(x)
    local y = np.sqrt(np.abs(x - x:max(axis, KEEP))) / 3
    return y / y:sum(axis, KEEP)
  end
end
-- The longest rows do not fit shared memory.
for _, shape in ipairs { { 300, 40 }, { 70, 1023 }, { 65, 4096 }, { 64, 13001 } } do
  agrees("kept rows", softmax(2), "float32", shape)
end
for _, shape in ipairs { { 40, 300 }, { 700, 90 }, { 5, 30, 70 } } do
  agrees("kept columns", softmax(-2), "float64", shape)
end
agrees("a row that is also a result", function(x)
  local y = np.sqrt(np.abs(x)) / 7
  return y, y - y:mean(2, KEEP), y:mean(2)
end, "float32", { 100, 333 })
agrees("a reduction inside a row's map", function(x, y)
  local scores = (x:expand_dims(2) * y:expand_dims(1)):sum(3)
  return scores - scores:max(2, KEEP)
end, "float32", { 70, 40 }, { 90, 40 })

for _, dtype in ipairs { "int8", "float16", "float32", "int64" } do
  agrees("slices at every alignment", function(x, y)
    local results = {}
    for first = 1, 5 do
      results[first] = np.eval(x[{ { first, first + 2000 } }] + y[{ { 5, 2005 } }])
    end
    return np.stack(results), x[{ { -1, 1, -1 } }] - y, x[{ { 1, -1, 3 } }] * 2
  end, dtype, 2500, 2500)
  agrees("transposes", function(x, y)
    return x:swapaxes(2, 3) + y, x:transpose { 3, 1, 2 } * 2
  end, dtype, { 3, 45, 70 }, { 70, 45 })
end

agrees("stencils", function(u)
  u = u:copy()
  for _ = 1, 3 do
    u[{ { 2, -2 }, { 2, -2 } }] = u[{ { 1, -3 }, { 2, -2 } }] + u[{ { 2, -2 }, { 3, -1 } }]
  end
  return u
end, "float32", { 60, 600 })
for _, dtype in ipairs { "int8", "float16", "int32", "float64" } do
  agrees("borders", function(u)
    local inner, most = u:copy(), u:copy()
    inner[{ { 2, -3 }, { 3, -2 }, { 2, -5 } }] = u[{ { 1, -4 }, { 1, -4 }, { 6, -1 } }]
    most[{ {}, {}, { 2, -1 } }] = u[{ {}, {}, { 1, -2 } }]
    return inner, most
  end, dtype, { 9, 21, 150 })
end
agrees("thick and thin borders", function(u)
  local v = u:copy()
  v[{ { 300, -2 }, { 400, -2 } }] = u[{ { 1, -301 }, { 1, -401 } }]
  return v
end, "float64", { 700, 900 })
agrees("broadcasts", function(x, y, z)
  return x * y + z, z * 2
end, "float32", { 7, 1, 36 }, { 9, 1 }, { 7, 9, 1 })

for _, sizes in ipairs { { 64, 16, 64 }, { 70, 130, 33 }, { 17, 3000, 18 }, { 130, 5, 200 } } do
  local m, k, n = table.unpack(sizes)
  agrees("integer products", function(a, b, c)
    return a:matmul(b) + 1, np.eval(a:matmul(c.T)), a:gt(0):matmul(b:lt(-50))
  end, "int32", { 2, m, k }, { k, n }, { n, k })
end

for _, dtype in ipairs { "float16", "bfloat16" } do
  -- Sums of small integers are exact in float32, in any order, and would not be in 16 bits.
  local function whole(a) return np.eval(np.floor(a % 9)) end
  agrees("products", function(a, b, c)
    a, b, c = whole(a), whole(b), whole(c)
    return a:matmul(b), a[2]:matmul(c.T) + 1, c:matmul(c[3]), b[{ {}, 1 }]:matmul(b),
      c:astype("float32"):matmul(b)
  end, dtype, { 2, 33, 700 }, { 700, 65 }, { 51, 700 })

  t.test("a product of " .. dtype .. " is one call, with no wider copies", function()
    local a = np.eval(np.ones({ 100, 100 }, { dtype = dtype, device = "cuda" }) + 1)
    local product = a:matmul(a.T)
    local cost = t.cost(function() return product end)
    t.equal({ cost.kernels, cost.extra_bytes }, { 1, 20000 })
    t.equal(product[{ 7, 9 }], 400)
  end)

  t.test("a loop makes no wider copy of its " .. dtype .. " weights", function()
    local options = { dtype = dtype, device = "cuda" }
    local weights, x = np.eval(np.eye(200, options) * 2, np.ones({ 2, 200 }, options) + 1)
    local loop = np.compile(function(w, first)
      return (np.scan(function(y) return y:matmul(w) end, first, np.arange(3)))
    end)
    t.equal(t.cost(function() return loop(weights, x) end).extra_bytes < 200 * 200, true)
    t.equal(loop(weights, x)[{ 2, 9 }], 16)
  end)
end

for _, shape in ipairs { 5000, { 300, 37 } } do
  agrees("repeated indices", function(x, values, keys)
    local picks = keys:flatten()[{ { 1, #values } }] % 50 + 1
    x = x:copy()
    x[picks] = values
    return x, values[picks]
  end, "int32", shape, shape, shape)
end

-- The slice makes it store the checked indices, which are as large as the sums.
for _, rows in ipairs { 4097, 4098, 4099 } do
  agrees("sums of gathered rows", function(keys, x)
    local picks = np.eval(keys:astype "int64" % 50 + 1)
    return x[picks][{ {}, { 1, 40 } }]:sum(2)
  end, "float32", rows, { 50, 41 })
end

t.test("erfc is closer than CUDA's own, which may be 5 ULP out", function()
  for dtype, digits in pairs { float32 = 24, float64 = 53 } do
    local x = np.eval(np.random.uniform(20000, { low = -2, high = 9, dtype = dtype }))
    local want, got = np.erfc(x:astype "float64"), np.erfc(x:to "cuda"):to "cpu"
    local ulp = np.exp2(np.floor(np.log2(want)) + 1 - digits)
    t.between((np.abs(got - want) / ulp):max(), 0, dtype == "float32" and 1 or 3) -- the CPU's is 1
  end
end)

t.test("indices pass 32 bits", function()
  local x = np.range(0, 999, { device = "cuda" }) * 1500000000
  t.equal(x[-1], 999 * 1500000000)
  local rows = np.range(1, 1 << 40, { device = "cuda" }):reshape { 1 << 10, 1 << 30 }
  t.equal(rows[{ {}, { 1, 100 } }]:sum(2)[-1], (1023 << 30) * 100 + 5050)
  t.equal((rows[{ {}, { 1, 100 } }] + 1):totable()[1024][100], (1023 << 30) + 101)
  t.equal(rows[{ {}, { 1, 100 } }]:astype("float64"):sum(), (1023 << 39) * 100.0 + 5050 * 1024)
end)
