-- What the files in this folder were made from, by Neap 0.1. Between them they have every
-- instruction that it exports. Every later release must run them, so they are never made again.
-- To add one, add its source here and run: neap tests/version1/sources.lua NAME
local np = require "neap"

local function f32(values) return np.array(values, { dtype = "float32" }) end
local matrix = np.array { { 0.5, -1.25, 2 }, { 3, 0.25, -0.75 }, { 1, 1, -2 }, { -4, 0.125, 6 } }
local rows = np.spec { "n", 3 }

-- Each is a function, its specs, and example arguments.
local sources = {}

sources.arithmetic = { function(a, b)
  local results = { np.where(a:lt(b) | a:gt(2) & ~a:eq(3), a, b), a:le(b) ~ a:ge(1) ~ a:ne(b) }
  for name in ("add subtract multiply divide floor_divide remainder minimum maximum copysign "
    .. "atan2 hypot"):gmatch "%S+" do
    results[name] = np[name](a, b)
  end
  for name in ("negative abs sign floor ceil trunc rint signbit cbrt exp exp2 expm1 sin cos tan "
    .. "atan sinh cosh tanh asinh erf erfc"):gmatch "%S+" do
    results[name] = np[name](a)
  end
  for name in ("sqrt log log2 log10 log1p asin acos atanh"):gmatch "%S+" do
    results[name] = np[name](b)
  end
  results.pow, results.acosh = b ^ a, np.acosh(b + 1)
  results.bits = (a:astype "float16":bitcast "uint16" >> 3) << 1
  return results
end, { rows, np.spec { 3 } }, { matrix, np.array { 0.25, 0.5, 0.75 } } }

sources.shapes = { function(a)
  local b = a:copy()
  b[{ { 1, -1, 2 }, 2 }] = 7
  return b, a.T:copy(), a:reshape { -1 }, a:expand_dims(2):broadcast_to { #a, 2, 3 },
    a[{ { -1, 1, -1 }, { 2 } }], np.concatenate({ a, b }, 2), a:sliding_window(2):sum(-1),
    a:mean(1), a:prod(2), a:min(2), a:cumsum(1), a:sort(), a:argsort(1), a:matmul(a.T)
end, { rows }, { matrix } }

sources.indices = { function(a, at, lengths)
  local b = a:copy()
  b[at] = a[at] * 2
  return a[at], b, a:scatter_add(at, 1), a:scatter_max(at, 0), np.ragged.sum(a, lengths),
    np.ragged.max(a, lengths), a:dynamic_slice(at[1], 2)
end, { np.spec { 4, 3 }, np.spec({ "m" }, "int32"), np.spec({ 2 }, "int64") },
  { matrix, np.array({ 2, -1, 2 }, { dtype = "int32" }), np.array { 1, 3 } } }

sources.control = { function(a, limit)
  local total, sums = np.scan(function(sum, row)
    sum = np.cond(row:sum():gt(0), function() return sum + row end, function() return -sum end)
    return sum, sum:max()
  end, np.zeros(3), a)
  local doublings, grown = np.while_loop(function(_, x) return np.abs(x):max():lt(limit) end,
    function(count, x) return count + 1, 2 * x + np.ones(a.shape):sum() end, 0, total)
  return { sums = sums, loop = { doublings, grown } }
end, { rows, np.spec {} }, { matrix, np.array(500.0) } }

local weights = np.eval(np.sin(np.range(1, 12)):reshape { 3, 4 }:astype "float32" + 0)
sources.constants = { function(layer, x)
  local noise = np.random.generator(1):integers(0, 9, 4) + np.random.integers(5, 5, 4)
  return np.tanh(x:matmul(weights) * layer.gain + f32 { 1, 2, 3, 4 }) + noise:astype "float32"
end, { { gain = np.spec({}, "float32") }, np.spec({ "n", 3 }, "float32") },
  { { gain = f32(0.5) }, matrix:astype "float32" } }

sources.gradient = { np.grad(function(p)
  local maps = np.nn.conv2d(p.images, p.filters)
  return (np.sin(maps):sum { 2, 3, 4 } * p.scales * p.scales:stop_gradient()):sum()
end), { { images = np.spec { "n", 1, 2, 3 }, filters = np.spec { 2, 1, 2, 2 },
  scales = np.spec "m" } },
  { { images = matrix:reshape { 2, 1, 2, 3 }, filters = matrix[{ {}, { 2 } }]:reshape { 2, 1, 2,
    2 },
    scales = np.array { 1.5 } } } }

sources.linalg = { function(a)
  local square, linalg = a.T:matmul(a), np.linalg
  return linalg.solve(square, a.T), linalg.inv(square), linalg.det(square), linalg.cholesky(square),
    linalg.svd(a, { compute_uv = false })
end, { rows }, { matrix } }

for _, name in ipairs(arg) do
  local fn, specs, arguments = table.unpack(sources[name])
  local path = arg[0]:gsub("sources%.lua$", name)
  np.export(path .. ".nbc", fn, table.unpack(specs))
  np.save(path .. ".npz", { arguments = arguments, results = { fn(table.unpack(arguments)) } },
    { compressed = true })
end
