-- The errors of np.linalg and polyfit, and what tests/linalg cannot compare with NumPy.
local t = ...
local np = require "neap"
local linalg, default = np.linalg, np.device()
np.set_device "cpu"

t.test("a norm of an order below 1 has a gradient of 0 at 0", function()
  local gradient = np.grad(linalg.norm)
  t.equal(gradient(np.array { 0.0, 4 }, 0.5), { 0, 1 })
  t.equal(gradient(np.array { 0.0, 4 }, -1), { 0, 0 })
end)

t.test("a bad matrix is an error of the line that records, raised by every read", function()
  local batch = np.array { { { 1, 0 }, { 0, 1 } }, { { 1, 2 }, { 2, 4 } } }
  local line, inverse = debug.getinfo(1, "l").currentline, linalg.inv(batch)
  for _ = 1, 2 do
    local _, message = pcall(np.eval, inverse:sum())
    t.contains(message, (":%d: the matrix is singular"):format(line))
  end
  t.equal(linalg.det(batch), { 1, 0 })
end)

t.test("a determinant does not overflow on the way", function()
  t.near(linalg.det(np.diag { 1e200, 1e200, 1e-200, -1e-200 }), -1, 1e-15)
end)

t.test("a determinant survives a pivot whose reciprocal overflows", function()
  local tiny, large = 2.0 ^ -1040, 2.0 ^ 1000
  t.equal(linalg.det(np.diag { 1, tiny, large }):item(), 2.0 ^ -40)
  t.equal(linalg.det { { tiny, large }, { 2 * tiny, 5 * large } }:item(), 3 * 2.0 ^ -40)
  t.equal(linalg.det { { tiny, 1 }, { 2 * tiny, 2 } }:item(), 0)
end)

t.test("the factors of a matrix are found once", function()
  local u, s, vh = linalg.svd(t.stored { 20, 10 })
  t.contains(np.explain(u), "factorise")
  np.eval(u)
  assert(not np.explain(s, vh):find "factorise")
end)

t.test("results can be assigned into", function()
  for _, x in ipairs { linalg.solve({ { 2 } }, { 4 }), (linalg.lstsq({ { 2 } }, { 4 })),
    np.polyfit({ 1 }, { 2 }, 0) } do
    x[1] = x[1] + 1
    t.equal(x, { 3 })
  end
end)

t.test("polyfit recovers a polynomial far from the origin", function()
  local x = np.range(1990, 2020)
  local fit = np.polyfit(x, np.polyval({ 0.5, -3, 7 }, x - 2000), 2)
  assert(np.allclose(fit, { 0.5, -2003, 2006007 }, { rtol = 1e-9 }))
end)

local function everything(a, b)
  local square = a.T:matmul(a)
  return { linalg.solve(square, b), linalg.inv(square), linalg.det(square), linalg.cholesky(square),
    { linalg.qr(a) }, { linalg.svd(a) }, { linalg.eigh(square) }, { linalg.lstsq(a.T, b) },
    np.polyfit(b, square, 1) }
end

local function imported(fn, ...)
  local path = os.tmpname()
  np.export(path .. ".nbc", fn, ...)
  fn = np.import(path .. ".nbc")
  os.remove(path)
  os.remove(path .. ".nbc")
  return fn
end

t.test("each works in a compiled function, and in a file with free sizes", function()
  local program = imported(everything, np.spec({ "m", "n" }, "float64"),
    np.spec({ "n" }, "float64"))
  for shape, fn in pairs { [{ 5, 3 }] = program, [{ 4, 3 }] = program,
    [{ 5, 3 }] = np.compile(everything) } do
    local a, b = t.stored(shape, "float64"), t.stored(shape[2], "float64")
    np.tree_map(function(got, want)
      t.equal(got.shape, want.shape)
      assert(np.allclose(got, want))
    end, fn(a, b), everything(a, b))
  end
end)

t.test("a program checks its matrices too", function()
  local inv = imported(linalg.inv, np.spec({ "m", "n" }, "float64"))
  t.contains(select(2, pcall(function() np.eval(inv(np.ones { 2, 2 })) end)), "singular")
  t.contains(select(2, pcall(inv, np.ones { 2, 3 })), "square")
  if default == "cpu" then return end
  t.contains(select(2, pcall(inv, np.eye(2):to(default))), ':to("cpu")')
end)

if default ~= "cpu" then
  t.test("a GPU is refused", function()
    local eye = np.eye(2):to(default)
    for _, name in ipairs { "inv", "det", "cholesky", "qr", "svd", "eigh" } do
      t.raises(function() linalg[name](eye) end, "linalg." .. name, ':to("cpu")')
    end
    t.raises(function() linalg.solve(np.eye(2), eye) end, ':to("cpu")')
    t.raises(function() linalg.lstsq({ { 1 }, { 2 } }, eye) end, ':to("cpu")')
    t.raises(function() np.on(default, linalg.inv, { { 1 } }) end, ':to("cpu")')
    t.equal(np.on(default, linalg.solve, { { 2, 0 }, { 0, 2 } }, eye[1]:to "cpu"), { 0.5, 0 })
  end)
end

t.refusals(function()
  return { linalg = linalg, eye = np.eye(2), wide = np.ones { 2, 3 }, nan = np.eye(2) * np.nan }
end, {
  { "np.eval(linalg.solve({ { 1, 2 }, { 2, 4 } }, { 1, 1 }))", "singular" },
  { "np.eval(linalg.solve(eye * 0, np.ones { 3, 2, 1 })[3])", "singular" },
  { "np.eval(linalg.solve(eye * 1e-300, { 1e300, 1e300 }))", "overflows" },
  { "np.eval(linalg.inv(eye * 1e-310))", "overflows" },
  { "np.eval(linalg.solve(eye, { 1, np.inf }))", "NaN or an infinity" },
  { "np.eval(linalg.inv(nan))", "NaN or an infinity" },
  { "np.eval(linalg.det(nan))", "NaN or an infinity" },
  { "np.eval(linalg.cholesky(nan))", "NaN or an infinity" },
  { "np.eval(linalg.qr(nan))", "NaN or an infinity" },
  { "np.eval(linalg.svd(1 / eye))", "NaN or an infinity" },
  { "np.eval(linalg.eigh(nan))", "NaN or an infinity" },
  { "np.eval(linalg.lstsq(nan, eye))", "NaN or an infinity" },
  { "np.eval(linalg.cholesky { { 1, 2 }, { 2, 1 } })", "not positive definite" },
  { "np.eval(np.polyfit({ 1, 2 }, { 1, np.nan }, 1))", "NaN or an infinity" },
  { "linalg.inv(wide)", "linalg.inv", "square", "{2, 3}" },
  { "linalg.eigh(wide)", "square", "{2, 3}" },
  { "linalg.svd { 1, 2 }", "a matrix", "{2}" },
  { "linalg.solve(eye, { 1, 2, 3 })", "{2, 2}", "3 rows" },
  { "linalg.solve(eye)", "nil" },
  { "linalg.solve(np.ones { 2, 2, 2 }, np.ones { 3, 2, 2 })", "broadcast", "{3, 2, 2}" },
  { "linalg.lstsq(wide, { 1, 2, 3 })", "{2, 3}", "{3}" },
  { "linalg.lstsq(wide, 1)", "{2, 3}", "{}" },
  { "linalg.qr(eye, 'full')", "complete", "full" },
  { "linalg.svd(eye, { full = false })", "full" },
  { "linalg.svd(np.ones { 100000, 2 })", "{100000, 100000}", "too large" },
  { "np.polyfit({ 1, 2 }, { 1, 2, 3 }, 1)", "{2}", "{3}" },
  { "np.polyfit({}, {}, 1)", "empty" },
  { "np.polyfit({ 1 }, { 1 }, -1)", "degree", "-1" },
  { "np.polyfit({ 1 }, { 1 }, 65)", "at most 64" },
})
