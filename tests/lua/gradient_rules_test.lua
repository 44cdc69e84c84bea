-- What np.grad takes and gives, its values at corners, and what it refuses.
local t = ...
local np = require "neap"

local function gradient(fn, x) return np.grad(function(a) return fn(a):sum() end)(x) end

t.sweep("the gradient has its argument's structure and dtypes, and zeros if unused", function()
  local p = { w = t.f32 { 1, 2 }, more = { np.ones(1, { dtype = "float16" }),
    unused = t.f32 { 5 } },
    scale = 2.0, name = "model" }
  local value, g, extra, label = np.value_and_grad(function(q, x, text)
    return (q.w * x * q.more[1]):sum() * q.scale, { q.w + 1 }, text
  end)(p, np.array { 3.0, 4.0 }, "text")
  t.equal({ value:item(), extra[1]:totable(), label, g.name }, { 22, { 2, 3 }, "text", "model" })
  t.equal({ g.w:totable(), g.more[1]:totable(), g.more.unused:totable(), g.scale:item() },
    { { 6, 8 }, { 22 }, { 0 }, 11 })
  t.equal({ g.w.dtype, g.more[1].dtype, (g.scale * g.w).dtype, g.more.unused.device },
    { "float32", "float16", "float32", np.device() })
  g.more.unused[1] = 1
  t.equal(np.grad(function() return 1.5 end) { 1.0, 2.0 }, { 0, 0 })
end)

t.sweep("a 16-bit product's gradient is rounded once, after its sum over the batch", function()
  local half = { dtype = "float16" }
  -- Each of the two products, 2049 and -2048, would round to 2048 in size.
  local b = np.array({ { { 2048, 1 } }, { { -2048, 0 } } }, half)
  local left = gradient(function(a) return a:matmul(b) end, np.ones({ 1, 1 }, half))
  local columns = b:swapaxes(2, 3)
  local right = gradient(function(a) return columns:matmul(a) end, np.ones({ 1, 1, 1 }, half))
  t.equal({ left.dtype, left:item(), right.dtype, right:item() }, { "float16", 1, "float16", 1 })
end)

t.sweep("it goes to any order, and an inner gradient keeps apart from an outer one", function()
  local f = function(x) return x ^ 5 end
  for _, want in ipairs { 80, 160, 240, 240, 120, 0, 0 } do
    f = np.grad(f)
    t.near(f(2.0), want, 1e-12)
  end
  t.equal(np.grad(function(x) return x * np.grad(function(y) return x + y end)(x) end)(1.0), 1)
  t.equal(np.grad(function(x) return np.grad(function(y) return x * y * y end)(x) end)(3.0), 12)
end)

t.sweep("corners have the stated gradients", function()
  local zero = np.zeros(2)
  for _, fn in ipairs { np.abs, np.nn.relu, np.linalg.norm, np.floor, np.sign, np.std,
    function(x) return np.linalg.norm(x, 3) end, function(x) return np.hypot(x, x) end,
    function(x) return x ^ 0 end, function(x) return np.linalg.norm(x:astype "float32") end } do
    t.equal(np.abs(gradient(fn, zero)), zero)
  end
  for _, size in ipairs { 1e-200, 1e200 } do
    assert(np.allclose(gradient(np.linalg.norm, np.array { 3, 4 } * size), { 0.6, 0.8 }))
  end
  t.equal(gradient(np.prod, { 2.0, 0.0, 3.0 }), { 0, 6, 0 })
  t.equal(gradient(np.cumprod, { 2.0, 0.0, 3.0 }), { 1, 8, 0 })
  t.equal(gradient(np.logsumexp, { 1.0, 1.0, -np.inf }), { 0.5, 0.5, 0 })
  t.equal(gradient(function(x) return np.logaddexp(x[1], x[2]) end, { 1.0, 1.0 }), { 0.5, 0.5 })
  t.equal(gradient(np.nn.sigmoid, { 0.0, 1000.0, -1000.0 }), { 0.25, 0, 0 })
  t.equal(gradient(np.nn.silu, { 0.0, 1000.0 }), { 0.5, 1 })
  t.equal(gradient(np.sum, np.zeros { 0, 2 }).shape, { 0, 2 })
end)

t.sweep("values that a function leaves out put no NaN in its gradient", function()
  t.equal(gradient(np.nanstd, { np.nan, 2.0, 4.0 }), { 0, -0.5, 0.5 })
  t.equal(gradient(np.nanstd, { np.nan, 2.0, 2.0 }), { 0, 0, 0 })
  local g = gradient(function(p) return np.interp(p.x, { 0, 1, 2 }, p.y) end,
    { x = { -1.0, 0.5, 1.0, 3.0 }, y = { 0.0, 2.0, 6.0 } })
  t.equal({ g.x:totable(), g.y:totable() }, { { 0, 2, 4, 0 }, { 1.5, 1.5, 1 } })
end)

t.sweep("sums of exponentials keep their curvature at a tie, and their slope at -inf", function()
  for _, fn in ipairs { np.logsumexp, function(x) return np.logaddexp(x[1], x[2]) end } do
    t.equal(gradient(function(x) return np.grad(fn)(x)[1] end, np.zeros(2)), { 0.25, -0.25 })
    t.equal(gradient(fn, { -np.inf, 1.0 }), { 0, 1 })
  end
end)

t.sweep("tied maxima share equally", function()
  local x = np.array { 3.0, 1, 3, 3, 3 }
  t.equal(gradient(np.max, x), { 0.25, 0, 0.25, 0.25, 0.25 })
  t.equal(gradient(function(a) return np.maximum(a, 3) end, x), { 0.5, 0, 0.5, 0.5, 0.5 })
  t.equal(gradient(np.cummax, { 3.0, 1.0, 3.0, 4.0, 4.0 }), { 2.5, 0, 0.5, 1.5, 0.5 })
  t.equal(gradient(function(a) return np.ragged.max(a, { 3, 2 }) end, x), { 0.5, 0, 0.5, 0.5, 0.5 })
  t.equal(gradient(function(a) return a[{ { 1, 1 } }]:scatter_max(np.full(4, 1), a[{ { 2 } }]) end,
    x),
    { 0.25, 0, 0.25, 0.25, 0.25 })
end)

t.sweep("stop_gradient holds in tables, compiled functions and every order", function()
  local frozen = np.compile(function(p) return np.stop_gradient(p).x end)
  local function f(x) return x * x * frozen { x = x } end
  t.equal({ f(np.array(3.0)):item(), np.grad(f)(3.0):item(), np.grad(np.grad(f))(3.0):item() },
    { 27, 18, 6 })
  t.equal(np.grad(function(x)
    return x * np.while_loop(function(v) return v:lt(9) end, np.square, x:stop_gradient())
  end)(2.0), 16)
end)

t.sweep("the function may read, and sees captured arrays as they are now", function()
  local k, seen = np.array(2.0), nil
  local g = np.grad(function(x)
    seen = (x * k):item()
    return seen > 5 and x * x or x * k
  end)
  t.equal({ g(1.0):item(), seen }, { 2, 2 })
  k = np.array(7.0)
  t.equal({ g(1.0):item(), seen, np.grad(g)(1.0):item() }, { 2, 7, 2 })
end)

t.sweep("the way back sees the same random numbers", function()
  local function noisy(x)
    return np.scan(function(sum, a) return sum + a * np.random.uniform {} end, 0.0, x)
  end
  for _, run in ipairs { np.value_and_grad(noisy), np.compile(np.value_and_grad(noisy)) } do
    local value, g = run(np.ones(4))
    t.near(g:sum(), value:item(), 1e-12)
    t.equal(np.unique(g).size, 4)
  end
end)

t.test("backward work fuses, and a compiled gradient has the plain one's bits", function()
  local g = np.grad(function(x) return (np.tanh(x * 2) * np.exp(-x)):mean() end)
  local x = t.stored { 300 }
  local most = x.device == "cpu" and 1 or 2 -- the host works out 1 / n for a GPU
  t.between(t.cost(function() return g(x) end).kernels, 1, most)
  t.equal(np.compile(g)(x), g(x))
end)

t.sweep("a gradient is exported, and taken through an imported function, at any size", function()
  local path = os.tmpname()
  local function loss(p, lengths)
    local x = np.concatenate { p.x[{ { 2 } }] * p.w, p.x[{ { 1, 1 } }] }
    local last = np.scan(function(h, a) return np.tanh(h + a) * p.w:mean() end, 0.0, x)
    return last + np.ragged.max(x, lengths):sum() + p.x:cumsum():sort():prod() + x:flip():max()
  end
  local specs = { { x = np.spec { "n" }, w = np.spec { "m" } }, np.spec({ "k" }, "int64") }
  np.export(path, np.grad(loss), table.unpack(specs))
  local exported = np.import(path)
  np.export(path, loss, table.unpack(specs))
  local imported = np.import(path)
  os.remove(path)
  for _, sizes in ipairs { { 4, 3 }, { 4, 1 }, { 1, 1 } } do
    local p = { x = t.stored(sizes[1], "float64"), w = t.stored(sizes[2], "float64") }
    local lengths = np.array { sizes[1] }
    np.tree_map(function(want, first, second)
      t.equal({ first.shape, second.shape }, { want.shape, want.shape })
      assert(np.allclose(np.stack { first, second }, want, { rtol = 1e-12, atol = 0 }))
    end, np.grad(loss)(p, lengths), exported(p, lengths), np.grad(imported)(p, lengths))
  end
end)

t.sweep("a long function is differentiated in kernels that grow only as its length does", function()
  local function steps(count)
    return t.cost(function()
      return np.value_and_grad(function(x)
        for _ = 1, count do
          x = np.sin(x):flip()
        end
        return x:sum()
      end)(np.ones(100))
    end).kernels
  end
  local short = np.device() == "cpu" and 400 or 10
  t.between(steps(4 * short), 1, 6 * steps(short))
end)

if np.device() == "cpu" then
  t.refusals(function()
    local scope = { m = np.eye(2) }
    function scope.by(fn) return np.grad(function(a) return fn(a):sum() end) end
    return scope
  end, {
    { "by(np.linalg.qr)(m)", "grad: qr, svd, eigh", "not differentiable" },
    { "by(np.linalg.svd)(m)", "not differentiable" },
    { "by(np.linalg.eigh)(m)", "not differentiable" },
    { "by(function(a) return np.linalg.lstsq(a, { 1, 2 }) end)(m)", "lstsq", "not differentiable" },
  })
  t.test("the gradient of a singular matrix's determinant is an error", function()
    t.contains(select(2, pcall(np.totable, np.grad(np.linalg.det)(np.ones { 2, 2 }))), "singular")
  end)
end

t.test("the gradient by an empty array takes no work, however long its other axes", function()
  for _, name in ipairs { "cummax", "cummin", "cumprod", "prod" } do
    for _, shape in ipairs { { 0, 1 << 40 }, { 1 << 40, 0 } } do
      for axis = 1, 2 do
        local slope = np.grad(function(a) return np[name](a, axis):sum() end)(np.zeros(shape))
        t.equal(np.eval(slope).shape, shape)
      end
      t.equal(np.eval(np.grad(np.prod)(np.zeros(shape))).shape, shape)
    end
  end
  local function spread(a) return (a * np.ones { 0, 1 << 40, 1 }):cummax(2):sum() + a:sum() end
  t.equal(np.grad(spread)(np.array { 3.0, 4 }), { 1, 1 })
end)

t.refusals(function()
  local scope = { x = np.array { 1.0, 2.0 } }
  np.grad(function(a)
    scope.leaked = a * 2
    return a:sum()
  end)(scope.x)
  return scope
end, {
  { "np.grad(np.exp)(x)", "grad: the function's first result must be a scalar", "float64{2}",
    "sum" },
  { "np.value_and_grad(np.argmax)(x)", "value_and_grad:", "scalar float, got int64" },
  { "np.grad(function() end)(x)", "scalar float, got nil" },
  { "np.grad(np.sum)(np.array { 1 })", "argument 1, which is int64{1}", "floats" },
  { "np.grad(np.sum)(3)", "int64", "floats" },
  { "np.grad(np.sum) { w = x, n = { 1, 2 } }", "argument 1.n, which is int64{2}" },
  { "np.grad(np.sum)()", "must be an array of floats", "got nil" },
  { "np.grad(x)", "expected a function" },
  { "np.grad(function(a) a[1] = 0 end)(x)", "its argument", ":copy()" },
  { "np.grad(function(a) x[1] = a[1] end)(x)", "from outside" },
  { "np.grad(function(a) return np.while_loop(np.isnan, np.sqrt, a[1]) end)(x)",
    "np.while_loop is not differentiable", "np.scan", "recorded at user.lua:1" },
  { "np.compile(np.grad(function(a) return a:sum():item() end))(x)", "cannot read" },
  { "leaked:totable()", "placeholder" },
})
