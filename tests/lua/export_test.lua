-- np.spec, np.export and np.import: free sizes, files of version 1, and what each refuses.
local t = ...
local np = require "neap"

local path = os.tmpname()
t.scratch = setmetatable({}, { __gc = function() os.remove(path) end })

local function shipped(fn, ...)
  np.export(path, fn, ...)
  return np.import(path)
end

local function assert_same_bits(got, want)
  np.tree_map(function(a, b)
    t.equal({ a.dtype, a.shape, a.device }, { b.dtype, b.shape, b.device })
    assert(a:tobytes() == b:tobytes(), "the bits differ")
  end, got, want)
end

t.test("a loop does not widen its 16-bit weights at each step", function()
  local half = { dtype = "float16" }
  local w, x = np.eval(np.eye(200, half) * -1, np.ones({ 2, 200 }, half) + 1)
  local function looped(multiply)
    return function(weights, first)
      return (np.scan(function(y) return multiply(y, weights) end, first, np.zeros { 9, 0 }))
    end
  end
  local plain, widened = looped(np.matmul), looped(function(a, b)
    return a:astype("float32"):matmul(b:astype "float32"):astype "float16"
  end)
  local most = t.cost(function() return widened(w, x) end).kernels
  local imported = shipped(plain, np.spec(w.shape, "float16"), np.spec({ "n", 200 }, "float16"))
  for _, fn in ipairs { plain, np.compile(plain), imported } do
    t.between(t.cost(function() return fn(w, x) end).kernels, 9, most)
    assert_same_bits(fn(w, x), -x)
  end
end)

t.test("one file gives the plain script's bits at every size", function()
  local function fn(x, w)
    local d = np.tanh(x * w) - x:mean(1)
    return d / np.sqrt((d * d):sum(1)), d:sum(), np.zeros(x.shape, { dtype = "int8" })
  end
  local imported = shipped(fn, np.spec({ "n", 2 }, "float32"), np.spec({ 2 }, "float32"))
  for _, n in ipairs { 0, 1, 7, np.device() == "cpu" and 1000000 or 300 } do
    local x, w = t.stored { n, 2 }, t.stored { 2 }
    assert_same_bits({ imported(x, w) }, { fn(x, w) })
  end
end)

for _, code in ipairs {
  "x:argmax(1), x:argmin(), x:var(1), x:logsumexp(1), x:cumsum(), x:sort(1)",
  "x:flatten():reshape { #x, 3 }, np.full(x.size, 2), x:any(), x:gt(2):all(1)",
  "np.stack { x, x }, np.concatenate { x, x[{ { 2 } }] }, x:flip(1), x:diff(1), x.T:matmul(x)",
  "np.random.generator(1):normal(x.shape), np.random.generator(2):permutation(x)",
  "np.arange(#x), np.range(1, #x), x:take(x:argmax(1), 1), x:take_along_axis(x:argsort(1), 1)",
  "np.nn.softmax(x, 1), np.nn.layer_norm(x), np.linalg.norm(x), np.nn.attention(x, x, x)",
  "x:pad(3, 'reflect'), x:pad({ 0, 6 }, 'symmetric'), x:pad(2, 'wrap'), x:pad(1, 'edge')",
  "x:correlate2d(np.eye(3)), x:tile { 2, 1 }, x:repeat_(2, 1)",
  "np.ragged.softmax(x, x:sum(2):ge(0):astype 'int8'), np.ragged.max(x, np.full(#x, 1))",
  "np.scan(function(c, row) return c + row, c * x:sum() + np.ones(#x):sum() end, x[1], x)",
  "np.scan(np.add, x[1], x)",
  "np.cond(x[{ 1, 1 }]:gt(0.5), function() return np.ones(x.shape) end, np.exp, x)",
  "np.compile(function(y) return y * x:mean() end)(x), shipped_sum(x)",
} do
  t.sweep("a free size goes through " .. code, function()
    local scope = { np = np, shipped_sum = shipped(np.cumsum, np.spec { "rows", "columns" }) }
    local fn = assert(load("local x = ...; return " .. code, "=user.lua", "t", scope))
    local imported = shipped(fn, np.spec { "n", 3 })
    for _, n in ipairs { 1, 5 } do
      local x = t.stored({ n, 3 }, "float64")
      assert_same_bits({ imported(x) }, { fn(x) })
    end
  end)
end

t.test("an imported gradient undoes broadcasts of free sizes, and has a gradient itself", function()
  local slope = shipped(
    np.grad(function(w, x) return ((w * x) ^ 2):sum() end),
    np.spec { "m" },
    np.spec { "n", "k" }
  )
  local w, x = np.array { 2.0 }, np.array { { 1.0, 2 }, { 3, 4 } }
  t.equal(slope(w, x), { 2 * 2 * 30 })
  t.equal(np.grad(function(v) return slope(v, x):sum() end)(w), { 2 * 30 })
  local curvature = np.grad(function(v, y) return slope(v, y):sum() end)
  t.equal(shipped(curvature, np.spec { "m" }, np.spec { "n", "k" })(w, x), { 2 * 30 })
end)

t.test("beside a free size, a compiled function still shares no array with its caller", function()
  local ends = np.compile(function(given) return given, given.x[{ { -2, -1 } }] end)
  local imported = shipped(function(x)
    local own = { x = x:copy() }
    local same, last = ends(own)
    same.x[1], last[1] = 0, 7
    return { own.x, same.x, last }
  end, np.spec { "n" })
  local results = imported { 1, 2, 3 }
  t.equal(np.concatenate(results), { 1, 2, 3, 0, 2, 3, 7, 3 })
end)

t.test("take_along_axis and stack match a free size with a fixed one at the call", function()
  local imported = shipped(function(x) return x:take_along_axis({ { 2 }, { 1 } }, 2) end,
    np.spec { "n", 2 })
  t.equal(imported { { 1, 2 }, { 3, 4 } }, { { 2 }, { 3 } })
  t.contains(select(2, pcall(imported, np.zeros { 3, 2 })), "{3, 1}", "{2, 1}")
  imported = shipped(function(x) return np.stack { x, { 3, 4 } } end, np.spec { "n" })
  t.equal(imported { 1, 2 }, { { 1, 2 }, { 3, 4 } })
  t.contains(select(2, pcall(imported, { 1 })), "{1, 1}", "{1, 2}")
end)

t.test("a free size prints as a question mark", function()
  local shown
  shipped(function(x) shown = tostring(#x) return x end, np.spec { "n" })
  t.equal(shown, "?")
end)

t.sweep("logsumexp and softmax take a free axis that is empty", function()
  local function fn(x) return x:logsumexp(), np.nn.softmax(x, 1), np.nn.log_softmax(x, 1) end
  local x = np.zeros { 0, 2 }
  assert_same_bits({ shipped(fn, np.spec { "n", 2 })(x) }, { fn(x) })
end)

t.sweep("tables, examples, numbers and captured arrays go into a file", function()
  local offset = np.range(1, 100) * 1.0
  local f = shipped(function(p, k)
    return { y = { p.w * k + offset[{ { 1, 2 } }]:astype "float32" } }, 3
  end, { w = t.f32 { 0, 0 } }, 0.5)
  offset[1] = 50
  local out, three = f({ w = { 1, 2 } }, 2)
  t.equal({ out.y[1].dtype, out.y[1]:totable(), three:item() }, { "float32", { 3, 6 }, 3 })
end)

t.sweep("an imported function draws from np.random's stream", function()
  local f = shipped(function() return np.random.uniform(3) end)
  np.random.seed(5)
  local first, second = f(), f()
  np.random.seed(5)
  t.equal(first, np.random.uniform(3))
  t.equal(second, np.random.uniform(3))
end)

t.test("a file keeps its source lines", function()
  local line = debug.getinfo(1, "l").currentline + 1
  local f = shipped(function(x, i) return x[i] + x end, np.spec { "n" }, np.spec({ "m" }, "int64"))
  t.contains(select(2, pcall(np.totable, f(np.ones(70), np.full(70, 71)))),
    "export_test.lua:" .. line .. ": index 71 is out of range")
  t.raises(function() f(np.ones(2), np.ones(3, { dtype = "int64" })) end,
    "{3} and {2} do not broadcast", "recorded at", "export_test.lua:" .. line)
end)

local version_1 = "arithmetic shapes indices control constants gradient"
for name in (version_1 .. (np.device() == "cpu" and " linalg" or "")):gmatch "%S+" do
  t.sweep("the version 1 file " .. name .. " still runs", function()
    local base = arg[1]:gsub("lua/export_test.lua$", "version1/") .. name
    local saved = np.load(base .. ".npz", { nested = true })
    np.tree_map(function(got, want)
      t.equal({ got.dtype, got.shape }, { want.dtype, want.shape })
      assert(np.allclose(got, want, { rtol = got.dtype == "float32" and 1e-5 or 1e-11, atol = 0 }))
    end, { np.import(base .. ".nbc")(table.unpack(saved.arguments)) }, saved.results)
  end)
end

t.refusals(function()
  local scope = { path = path, shipped = shipped, x = np.zeros { 2, 3 }, n = np.spec { "n" } }
  scope.f = shipped(function(a, b)
    scope.size = #a
    return a + b.w:expand_dims(2)
  end, np.spec { "n", 3 }, { w = scope.n })
  return scope
end, {
  { "f(x)", "takes 2 arguments, but was given 1" },
  { "f(x, { v = x })", "argument 2 has the wrong structure", "array, {w = array}" },
  { "f(x[1], { w = { 1, 2 } })", "argument 1 has the wrong rank", "float64{n, 3}", "float64{3}" },
  { "f(x.T, { w = { 1, 2 } })", "argument 1 has the wrong size", "float64{3, 2}" },
  { "f(x:astype 'int8', { w = { 1, 2 } })", "argument 1 has the wrong dtype", "int8{2, 3}" },
  { "f(x, { w = x[1] })", "argument 2.w has the wrong size", "n is 2 in argument 1" },
  { "np.zeros(size)", "free size", "has returned" },
  { "shipped(function(a) return a / #a end, n)", "free size", "only as a size in a shape" },
  { "shipped(function(a) return np.zeros(#a + 1) end, n)", "free size", "arithmetic" },
  { "shipped(function(a) return np.array_equal(a, { 1, 2 }) end, n)", "cannot read" },
  { "shipped(function(a) return #a > 1 end, n)", "free size" },
  { "shipped(function(a) return a[#a] end, n)", "free size" },
  { "shipped(function(a) for _ in pairs(a) do end end, n)", "np.scan" },
  { "shipped(function(a) return a[a:gt(0)] end, n)", "depends on data" },
  { "shipped(function(a) return np.cov(a, { 1, 2 }) end, n)", "a size that is free" },
  { "shipped(np.grad(function(a) return (a + x):sum() end), n)(np.ones(2))", "not broadcast" },
  { "np.export(path, function() return 'text' end)", "arrays and tables of them", "text" },
  { "np.export(path, np.sum, nil, n)", "arrays and tables of them", "nil" },
  { "np.compile(np.export)(path, np.sum, n)", "cannot export while" },
  { "np.export(path .. '/no/such', np.sum, n)", "cannot save" },
  { "np.import(path .. '.absent')", "import: cannot load", "No such file" },
  { "np.spec { '' }", "the name of a free size" },
  { "np.spec { 1, 1, 1, 1, 1, 1, 1, 1, 1 }", "9 axes", "8" },
  { "np.spec { -1 }", "must not be negative" },
  { "np.spec { 1.5 }", "must be an integer" },
  { "np.spec({ 'n' }, 'float')", "float64" },
})
