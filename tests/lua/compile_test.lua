-- np.compile: signatures, captured arrays, random numbers, and what a placeholder refuses.
local t = ...
local np = require "neap"

---`fn` compiled, and a function that says how often it has been recorded.
local function counted(fn)
  local count = 0
  return np.compile(function(...)
    count = count + 1
    return fn(...)
  end), function() return count end
end

t.test("a compiled function gives the plain one's bits, in as many kernels", function()
  local function softmax(x)
    local e = np.exp(x - x:max { axis = -1, keepdims = true })
    return e / e:sum { axis = -1, keepdims = true }
  end
  local x, compiled = t.stored { 5, 70 }, np.compile(softmax)
  t.equal(compiled(x), softmax(x))
  t.equal(t.cost(function() return compiled(x) end).kernels, 1)
end)

t.sweep("it records once for each shape, dtype, structure and Lua value", function()
  local f, records = counted(function(x, k) return (x[1] or x.w) * (k or 1) end)
  for _ = 1, 2 do
    t.equal(f({ np.array { 1, 2 } }, 2), { 2, 4 })
    t.equal(f({ np.array { 1, 2 } }, 3), { 3, 6 })
    t.equal(f({ np.array { 1, 2 } }, 3.0).dtype, "float64")
    t.equal(f({ np.array { 1, 2, 3 } }, 2), { 2, 4, 6 })
    t.equal(f({ t.i32 { 1, 2 } }, 2).dtype, "int32")
    t.equal(f({ w = np.array { 1, 2 } }, 2), { 2, 4 })
    t.equal(f { w = np.array { 5, 2 } }, { 5, 2 })
    t.equal(records(), 7)
  end
end)

t.test("np.scalar changes without recording, and stays weak", function()
  local f, records = counted(function(x, k) return x * k, k + 1 end)
  for k = 1, 5 do
    local y, next_k = f(t.f32 { 1, 2 }, np.scalar(k + 0.5))
    t.equal({ y.dtype, (y * next_k).dtype, next_k:item() }, { "float32", "float32", k + 1.5 })
  end
  t.equal(records(), 1)
end)

t.sweep("it keeps the latest 64 signatures", function()
  local f, records = counted(function(x, k) return x + k end)
  local x = np.array { 1 }
  for k = 1, 65 do
    f(x, k)
  end
  f(x, 2)
  t.equal(records(), 65)
  t.equal(f(x, 1), { 2 })
  t.equal(records(), 66)
end)

t.sweep("tables keep their keys, metatables and other values, in and out", function()
  local Layer = { __index = { apply = function(self, x) return self.act(x * self.w) end } }
  local f = np.compile(function(layer, x)
    return { y = layer:apply(x), name = layer.name, [-3] = { true, 0.5 } }, nil, layer
  end)
  for _, act in ipairs { np.negative, np.square } do
    local layer = setmetatable({ w = np.array { 2, 3 }, act = act, name = "a\0b" }, Layer)
    local out, none, same = f(layer, np.array(2))
    t.equal(out.y, act { 4, 6 })
    t.equal({ out.name, out[-3], tostring(none) }, { "a\0b", { true, 0.5 }, "nil" })
    t.equal(same:apply(1), act { 2, 3 })
  end
end)

t.sweep("a large table of parameters goes in and comes out", function()
  local parameters = {}
  for i = 1, 300 do
    parameters["weight" .. i] = np.array { i }
  end
  local doubled = np.compile(function(p) return np.tree_map(function(w) return w * 2 end, p) end)
  t.equal(doubled(parameters).weight299, { 598 })
end)

t.sweep("assigning into a captured array records again, and rebinding goes unseen", function()
  local w = np.array { 1, 2 }
  local f, records = counted(function(x) return x * w, w end)
  local outer = np.compile(function(x) return f(x) + 1 end)
  local x = np.array { 10, 10 }
  t.equal(f(x), { 10, 20 })
  t.equal(outer(x), { 11, 21 })
  w[1] = 5
  t.equal(outer(x), { 51, 21 })
  t.equal(select(2, f(x)), { 5, 2 })
  w = np.array { 0, 0 }
  t.equal({ f(x):totable(), records() }, { { 50, 20 }, 2 })
end)

t.sweep("a captured array that is only returned, or only read, is watched too", function()
  local w, k = np.array { 1 }, np.array { 2 }
  local f = np.compile(function(x) return w, x * k:item() end)
  f(np.array(1))
  w[1] = 7
  t.equal(f(np.array(1)), { 7 })
  k[1] = 3
  t.equal(select(2, f(np.array(1))), 3)
end)

t.test("arguments and results are values", function()
  local f = np.compile(function(x)
    local y = x:copy()
    y[1] = -1
    return x, y, np.eval(y)
  end)
  local x = np.eval(np.range(1, 5000))
  local same, y, twin = f(x)
  same[2], y[3] = 0, 0
  t.equal(np.stack { x, same, y, twin }[{ {}, { 1, 3 } }],
    { { 1, 2, 3 }, { 1, 0, 3 }, { -1, 2, 0 }, { -1, 2, 3 } })
end)

t.sweep("random numbers are fresh on each call, and are the plain script's", function()
  local own = np.random.generator()
  local function draw(x, generator)
    return x + np.random.normal(3) + generator:integers(1, 9, 3) + np.random.permutation(3)
  end
  local function run(fn)
    np.random.seed(1)
    own:seed(2)
    return np.stack { fn(np.zeros(3), own), fn(np.zeros(3), own), np.random.uniform(3) }
  end
  local inner = np.compile(draw)
  local want = run(draw)
  assert(not np.array_equal(want[1], want[2]))
  t.equal(run(inner), want)
  t.equal(run(np.compile(function(...) return inner(...) end)), want)
end)

t.sweep("a generator that is seeded inside gives the same numbers on each call", function()
  local f = np.compile(function() return np.random.generator(7):uniform(2) end)
  f()
  t.equal(f(), np.random.generator(7):uniform(2))
end)

t.test("an argument may hold the lengths of no sequences", function()
  local sums, none = np.compile(np.ragged.sum), np.zeros(0, { dtype = "int64" })
  t.equal(sums(np.zeros { 0, 2 }, none).shape, { 0, 2 })
  t.contains(select(2, pcall(sums, np.zeros { 3, 2 }, none)), "add up to 0", "3 rows")
end)

t.test("a bad index names its line, and is raised by the read", function()
  local line = debug.getinfo(1, "l").currentline + 1
  local pick = np.compile(function(x, i) return x[i] end)
  local bad = pick(np.range(1, 100), np.range(1, 101))
  t.contains(select(2, pcall(np.totable, bad)), ":" .. line .. ": index 101 is out of range")
  t.contains(select(2, pcall(np.totable, np.compile(np.negative)(bad))), "index 101")
  t.equal(pick(np.range(1, 100), np.range(1, 101) % 100 + 1)[1], 2)
end)

t.sweep("a function that captures a placeholder is recorded for each scope", function()
  local scale
  local inner = np.compile(function(x) return x * scale end)
  local outer = np.compile(function(x)
    scale = x + 1
    return inner(x)
  end)
  t.equal(outer(np.array { 2 }), { 6 })
  t.equal(outer(t.i32 { 3 }):astype "int64", { 12 })
  t.equal(np.compile(outer)(np.array { 4 }), { 20 })
end)

t.sweep("a long function is recorded whole", function()
  local f = np.compile(function(x)
    for _ = 1, 2500 do
      x = x + 1
    end
    return x
  end)
  t.equal(f(np.array { 1, 2 }), { 2501, 2502 })
end)

t.sweep("an error or a yield inside leaves nothing open", function()
  local thrown = {}
  assert(select(2, pcall(np.compile(function() error(thrown) end))) == thrown)
  local ok, message = coroutine.resume(coroutine.create(np.compile(coroutine.yield)))
  assert(not ok)
  t.contains(message, "yield")
  local x = np.array { 1 }
  x[1] = np.random.integers(3, 3, {})
  t.equal(x, { 3 })
end)

t.refusals(function()
  local scope = { x = np.array { 1.0, 2.0 }, cycle = {} }
  scope.cycle[1] = scope.cycle
  np.compile(function(x) scope.leaked = x + 1 end)(scope.x)
  return scope
end, {
  { "np.compile(3)", "compile: expected a function" },
  { "np.compile(function(a) return a:sum():item() end)(x)", "item: cannot read", "np.cond" },
  { "np.compile(function(a) if a[1] < a[2] then return a end end)(x)", "np.cond" },
  { "np.compile(function(a) print(a) end)(x)", "cannot read" },
  { "np.compile(function(a) return a[a:gt(1)] end)(x)", "depends on data" },
  { "np.compile(np.unique)(x)", "depends on data" },
  { "np.compile(function(a) a[1] = 0 end)(x)", "its argument", ":copy()" },
  { "np.compile(function(a) x[1] = a[2] end)(x)", "from outside", ":copy()" },
  { "np.compile(function(a) return a + { 1, 2, 3 } end)(x)", "{2} and {3}" },
  { "leaked + 1", "placeholder", "np.cond" },
  { "leaked:totable()", "placeholder" },
  { "np.eval(leaked)", "placeholder" },
  { "np.compile(np.negative)(leaked)", "placeholder" },
  { "np.compile(function() return leaked end)()", "placeholder" },
  { "np.compile(np.negative)(cycle)", "contain itself" },
  { "np.compile(np.negative) { [true] = x }", "integers or strings" },
})
