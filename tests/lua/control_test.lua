-- np.cond, np.while_loop and np.scan, each as it is and inside np.compile.
local t = ...
local np = require "neap"

---Runs the test on a function as it is, and compiled.
local function both(name, fn, check)
  t.test(name, function() check(fn) end)
  t.test(name .. ", compiled", function() check(np.compile(fn)) end)
end

local function below(limit) return function(i) return np.lt(i, limit) end end

both("cond takes one branch", function(x)
  return np.cond(x:sum():gt(0), function(a, k) return { y = a.x * k }, 1 end,
    function(a) return { y = -a.x - x }, 2.5 end, { x = x }, 10)
end, function(f)
  local out, which = f(t.f32 { 1, 2 })
  t.equal({ out.y:totable(), which:item(), (out.y * which).dtype }, { { 10, 20 }, 1, "float32" })
  out, which = f(t.f32 { -1, -2 })
  t.equal({ out.y:totable(), which:item() }, { { 2, 4 }, 2.5 })
end)

both("the branch that is not taken does not run", function(x, i)
  return np.cond(np.le(i, #x), function() return x[i] end, function() return 0 end)
end, function(f)
  t.equal(f(t.i32 { 4, 5 }, np.array(2)), 5)
  t.equal(f(t.i32 { 4, 5 }, np.array(3)), 0)
  t.equal(f(t.i32 { 4, 5 }, np.array(3)).dtype, "int32")
end)

t.test("only the taken branch launches kernels", function()
  local x, yes = t.stored { 100 }, np.eval(np.array { 1 }:sum():gt(0))
  local function sorted() return np.cumsum(np.sort(x)) end
  t.equal(t.cost(function() return np.cond(yes, np.copy, sorted, x) end).kernels, 0)
end)

both("while_loop counts the steps of a Collatz sequence", function(n)
  return select(2, np.while_loop(function(m) return m:ne(1) end, function(m, steps)
    return np.cond((m % 2):eq(0), function() return m // 2 end, function() return 3 * m + 1 end),
      steps + 1
  end, n, 0))
end, function(f)
  t.equal(f(np.array(6)), 8)
  t.equal(f(np.array(1)), 0)
end)

both("carries swap, share and pass through", function(a, b)
  return np.while_loop(below(3), function(i, x, y, _, w) return i + 1, y, x + y, x, w end,
    0, a, b, a, b)
end, function(f)
  local a, b = np.eval(np.full(2000, 1), np.full(2000, 2))
  local _, x, y, z, w = f(a, b)
  t.equal(np.stack { x, y, z, w, a, b }:mean(2), { 5, 8, 3, 2, 1, 2 })
end)

both("a Lua number among the carries takes the dtype that the body gives it", function(x)
  return np.scan(function(sum, row) return sum + row, sum end, 0, x)
end, function(f)
  local total, before = f(t.f32 { 1.5, 2, 3 })
  t.equal({ total.dtype, total:item(), before.dtype }, { "float32", 6.5, "float32" })
  t.equal(before, { 0, 1.5, 3.5 })
end)

both("scan takes and gives tables", function(xs)
  return np.scan(function(c, x)
    return { sum = c.sum + x.a, last = x.b }, { c.sum * x.b, constant = 7 }
  end, { sum = np.zeros(2), last = 0 }, xs)
end, function(f)
  local carry, ys = f { a = np.array { { 1.0, 2 }, { 3, 4 } }, b = np.array { 10, 20 } }
  t.equal({ carry.sum:totable(), carry.last:item() }, { { 4, 6 }, 20 })
  t.equal({ ys[1]:totable(), ys.constant:totable() }, { { { 0, 0 }, { 20, 40 } }, { 7, 7 } })
  carry, ys = f { a = np.zeros { 0, 2 }, b = np.arange(0) }
  t.equal({ carry.sum:totable(), ys[1].shape, ys.constant.shape }, { { 0, 0 }, { 0, 2 }, { 0 } })
end)

t.test("scan takes a list of numbers, and needs no carry or no y", function()
  t.equal(select(2, np.scan(function(_, x) return nil, x * 2 end, nil, { 1, 2 })), { 2, 4 })
  local total, ys = np.scan(function(c, x) return c + x end, 0, { 1, 2, 3 })
  t.equal({ total:item(), ys == nil }, { 6, true })
end)

both("loops nest, and see what the outer ones carry", function(m)
  return np.scan(function(total, row)
    local _, inner = np.scan(function(_, x)
      local _, sum = np.while_loop(below(x), function(i, s) return i + 1, s + total end, 0, 0)
      return nil, sum
    end, nil, row)
    return total + inner:sum(), inner
  end, 1, m)
end, function(f)
  local total, rows = f(np.array { { 1, 2 }, { 0, 3 } })
  t.equal({ total:item(), rows:totable() }, { 16, { { 1, 2 }, { 0, 12 } } })
end)

t.sweep("a loop gives the bits of Lua's own, however long it is", function()
  local steps = np.device() == "cpu" and 300 or 6
  for _, size in ipairs { 1, 3, 16, 100 } do
    local xs = t.stored { steps, size }
    local function step(c, x) return np.tanh(c * 0.9 + x) - c:mean() / 3, c * x end
    local carry, rows = xs[1], {}
    for i = 1, steps do
      carry, rows[i] = step(carry, xs[i])
    end
    local last, ys = np.scan(step, xs[1], xs)
    assert(last:tobytes() == carry:tobytes() and ys:tobytes() == np.stack(rows):tobytes())
  end
end)

t.test("a body is fused, its invariant work is hoisted, and its carry keeps one buffer", function()
  local x, w = t.stored { 2048 }, t.stored { 2048 }
  local function run(steps)
    return t.cost(function()
      return np.scan(function(c) return (c * np.sort(w) + 1) / 2 end, x, np.zeros { steps, 0 })
    end)
  end
  local short, long = run(2), run(6)
  t.equal(long.kernels - short.kernels, 4)
  t.between(long.extra_bytes, 0, 2 * 8192 + 1024) -- the sorted array and the carry
end)

t.test("each call sees captured values as they are now", function()
  local k = np.array { 2 }
  local function body(i, x) return i + 1, x * k end
  t.equal(select(2, np.while_loop(below(2), body, 0, np.array { 1 })), { 4 })
  k = np.array { 3 }
  t.equal(select(2, np.while_loop(below(2), body, 0, np.array { 1 })), { 9 })
end)

both("each step draws fresh random numbers", function(xs)
  local function draw() return nil, np.stack { np.random.uniform {}, np.random.uniform {} } end
  return select(2, np.scan(function(_, row) return np.scan(draw, nil, row) end, nil, xs))
end, function(f)
  t.equal(np.unique(np.stack { f(np.zeros { 3, 3 }), f(np.zeros { 3, 3 }) }).size, 36)
end)

both("a generator that is seeded in a step starts again, but not for loops inside it", function(xs)
  return select(2, np.scan(function(_, row)
    local own = np.random.generator(7)
    local first = own:uniform {}
    local _, rest = np.scan(function() return nil, own:uniform {} end, nil, row)
    return nil, np.concatenate { first:reshape(1), rest }
  end, nil, xs))
end, function(f)
  local draws = f(np.zeros { 2, 3 })
  t.equal(draws[{ 1, 1 }], np.random.generator(7):uniform {})
  t.equal(draws[2], draws[1])
  t.equal(np.unique(draws).size, 4)
end)

t.test("a branch may seed only a generator of its own", function()
  local outer = np.random.generator(1)
  local function either(branch)
    return np.compile(function(p)
      return np.cond(p, branch, function() return np.zeros {} end)
    end)(np.array(true))
  end
  t.raises(function() either(function() outer:seed(2) end) end, "cannot seed a generator")
  t.raises(function() either(function() np.random.seed(2) end) end, "cannot seed a generator")
  t.equal(outer:uniform {}, np.random.generator(1):uniform {})
  t.equal(either(function()
    local own = np.random.generator(1)
    own:seed(2)
    return own:uniform {}
  end), np.random.generator(2):uniform {})
end)

t.test("a bad index in a loop names its line, and a loop that never runs has none", function()
  local x, line = np.range(1, 100), debug.getinfo(1, "l").currentline + 1
  local function body(i, sum) return i + 1, sum + x[i] + x[np.array(3)] end
  local _, sum = np.while_loop(below(102), body, 99, 0)
  t.contains(select(2, pcall(np.item, sum)), ":" .. line .. ": index 101 is out of range")
  x = np.range(1, 2)
  t.equal(select(2, np.while_loop(below(0), body, 1, 0)), 0)
end)

t.refusals(function()
  local scope = { x = np.array { 1.0, 2.0 } }
  function scope.yes() return true end
  function scope.same(...) return ... end
  np.scan(function(_, row) scope.leaked = row end, nil, scope.x)
  return scope
end, {
  { "np.cond(x:gt(0), same, same)", "cond: the predicate must have one element", "{2}" },
  { "np.cond(true, same)", "expected a function" },
  { "np.cond(true, same, np.sum, x)", "result 1 is float64{2} in one and float64 in the other" },
  { "np.cond(true, same, function() return { x } end, x)", "same structure", "array and {array}" },
  { "np.cond(true, function() x[1] = 0 end, same)", "from outside" },
  { "np.while_loop(yes, function(a) return np.concatenate { a, a } end, x)",
    "while_loop: the body must not change", "carry 1 is float64{2} and becomes float64{4}" },
  { "np.while_loop(yes, function(a) return { w = a.w:astype 'int8' } end, { w = x })",
    "carry 1.w is float64{2} and becomes int8{2}" },
  { "np.while_loop(yes, function(a) return a end, x, x)", "array, array, but returns array" },
  { "np.while_loop(function() end, same, x)", "the test's result is missing" },
  { "np.while_loop(same, same, x)", "the test's result must have one element" },
  { "np.while_loop(function(i) return i:item() < 3 end, same, 0)", "cannot read" },
  { "np.scan(same, 0, x[1])", "rank 0" },
  { "np.scan(function(c, a) return c, a, a end, 0, x)", "returns 3 values", "table" },
  { "np.cond(true, function() return 'a' end, function() return nil end)", '"a" and nil' },
  { "np.scan(same, 0)", "no array to scan along" },
  { "np.scan(same, 0, { x, np.zeros(3) })", "differ in length", "{2} and {3}" },
  { "np.scan(same, leaked, x)", "placeholder" },
})

t.test("control flow nests 16 deep, and no more", function()
  local function nest(depth)
    if depth == 0 then return true end
    return np.cond(true, function() return nest(depth - 1) end, function() return false end)
  end
  t.equal(nest(16), true)
  t.contains(select(2, pcall(nest, 17)), "nested too deeply: the limit is 16")
  t.contains(select(2, pcall(nest, 100)), "nested too deeply: the limit is 16")
end)

t.test("a scan stacks scalars of each width", function()
  for _, dtype in ipairs { "int16", "float32", "float64" } do
    local xs = np.range(1, 40):astype(dtype)
    local total, before = np.scan(function(sum, x) return sum + x, sum end, xs[1] * 0, xs)
    t.equal(total, 820)
    t.equal(before, xs:cumsum() - xs)
  end
end)
