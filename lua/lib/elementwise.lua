-- Elementwise functions that are composed from the VM's own, and comparisons of whole arrays.

---@type table, neap.Core
local np, core = ...

---`value` as an array with arithmetic. As in NumPy, bool counts as int8.
---@param value neap.Value
---@return neap.Array
local function arithmetic(value)
  local a = core.array(value)
  return a.dtype == "bool" and np.astype(a, "int8") or a
end

---Each element times itself.
---@param a neap.Value
---@return neap.Array
local function square(a)
  a = arithmetic(a)
  return a * a
end
core.method("square", 1, square)

---1 / a, in `a`'s dtype: for integers the result is truncated, and is 0 for 0.
---@param a neap.Value
---@return neap.Array
local function reciprocal(a)
  a = arithmetic(a)
  if core.is_float(a.dtype) then return 1 / a end
  return np.where(np.eq(np.abs(a), 1), a, 0)
end
core.method("reciprocal", 1, reciprocal)

---log(exp(a) + exp(b)), without overflow.
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
local function logaddexp(a, b)
  a, b = core.array(a), core.array(b)
  -- Float functions promote in a way of their own, so ask one. It is never run.
  local dtype, working = core.float_dtype(np.hypot(a, b).dtype)
  local x, y = core.widen(a, dtype, working), core.widen(b, dtype, working)
  local is_first = np.ge(x, y) -- `maximum` would lose the curvature at a tie
  local high, low = np.where(is_first, x, y), np.where(is_first, y, x)
  local gap = np.where(np.eq(x, y) & np.isinf(x), 0, low - high) -- equal infinities differ by NaN
  -- exp magnifies the rounding of a wide gap, so recover what the subtraction lost.
  local moved = gap - low
  local lost = np.stop_gradient((low - (gap - moved)) - (high + moved))
  local term = np.exp(gap)
  local result = high + np.log1p(term + term * np.where(np.lt(np.abs(lost), 1), lost, 0))
  return core.weak_like(np.astype(result, dtype), a, b)
end
core.method("logaddexp", 2, logaddexp)

---True where an element is NaN.
---@param a neap.Value
---@return neap.Array
local function isnan(a)
  a = core.array(a)
  return np.ne(a, a)
end
core.method("isnan", 1, isnan)

---True where an element is infinite, of either sign.
---@param a neap.Value
---@return neap.Array
local function isinf(a)
  return np.eq(np.abs(a), math.huge)
end
core.method("isinf", 1, isinf)

---True where an element is neither infinite nor NaN.
---@param a neap.Value
---@return neap.Array
local function isfinite(a)
  return np.lt(np.abs(a), math.huge)
end
core.method("isfinite", 1, isfinite)

---Rounds floats to `decimals` places, by NumPy's method of scaling.
---@param a neap.Array
---@param decimals integer
---@return neap.Array
local function round_floats(a, decimals)
  local dtype, working = core.float_dtype(a.dtype)
  local x = np.astype(a, working)
  local scale = 10.0 ^ math.abs(decimals * 1.0)
  local scaled, rounded
  if decimals > 0 then
    scaled = x * scale
    rounded = np.rint(scaled) / scale
  else
    scaled = x / scale
    rounded = np.rint(scaled) * math.min(scale, np.finfo(working).max) -- never 0 * inf
  end
  -- A value that overflows when scaled has no digits at that place to lose.
  return np.astype(np.where(isfinite(scaled), rounded, x), dtype)
end

---Rounds integers to a multiple of 10 ^ -decimals, exactly.
---@param a neap.Array
---@param decimals integer negative
---@return neap.Array
local function round_integers(a, decimals)
  local working = a.dtype == "uint64" and "uint64" or "int64"
  if decimals < (working == "uint64" and -19 or -18) then return np.zeros_like(a) end
  local unit = 1
  for _ = 1, -decimals do
    unit = unit * 10
  end
  local x = np.astype(a, working)
  local units = x // unit
  local up = np.gt(x % unit + (units & 1), unit >> 1) -- an odd count of units breaks the tie
  return np.astype((units + up) * unit, a.dtype)
end

---Rounds to `decimals` places, 0 by default, with halves going to the even neighbour.
---@param a neap.Value
---@param ... integer|table `[decimals]`, which may be negative
---@return neap.Array
local function round(a, ...)
  a = core.array(a)
  local decimals = core.keywords({ "decimals" }, 1, ...).decimals
  decimals = decimals == nil and 0 or core.integer(decimals, "decimals")
  local _, kind = core.dtype(a.dtype)
  local result
  if kind == "signed" or kind == "unsigned" then
    result = decimals < 0 and round_integers(a, decimals) or np.copy(a)
  elseif decimals == 0 then
    result = np.rint(a)
  else
    result = round_floats(kind == "bool" and np.rint(a) or a, decimals)
  end
  return core.weak_like(result, a)
end
core.method("round", 3, round)
core.alias("around", "round")

---Limits each element to `min` and `max`. Either may be nil, and `max` wins if they cross.
---@param a neap.Value
---@param ... neap.Value? `[min[, max]]`, by position or as options
---@return neap.Array
local function clip(a, ...)
  local bounds = core.keywords({ "min", "max" }, 2, ...)
  local operands = { core.array(a) }
  if bounds.min ~= nil then table.insert(operands, bounds.min) end
  if bounds.max ~= nil then table.insert(operands, bounds.max) end
  -- All three promote together: pair by pair, a weak operand could be judged too early.
  local dtype = core.result_type(table.unpack(operands))
  local result = np.copy(core.coerce(operands[1], dtype))
  if bounds.min ~= nil then result = np.maximum(result, bounds.min) end
  if bounds.max ~= nil then result = np.minimum(result, bounds.max) end
  return core.weak_like(result, table.unpack(operands))
end
core.method("clip", 4, clip)

---Replaces NaN with 0 and infinities with the dtype's extremes, or with the values given.
---@param a neap.Value
---@param options? {nan: neap.Value?, posinf: neap.Value?, neginf: neap.Value?}
---@return neap.Array
local function nan_to_num(a, options)
  a, options = core.array(a), core.options(options, { "nan", "posinf", "neginf" })
  if not core.is_float(a.dtype) then return np.copy(a) end
  local max = np.finfo(a.dtype).max
  local nan = core.coerce(core.numeric(options.nan, "nan", 0), a.dtype)
  local posinf = core.coerce(core.numeric(options.posinf, "posinf", max), a.dtype)
  local neginf = core.coerce(core.numeric(options.neginf, "neginf", -max), a.dtype)
  local result = np.where(isnan(a), nan, a)
  result = np.where(np.eq(a, math.huge), posinf, result)
  result = np.where(np.eq(a, -math.huge), neginf, result)
  return core.weak_like(result, a)
end
core.method("nan_to_num", 2, nan_to_num)

for name, bitwise in pairs {
  logical_and = np.bitwise_and,
  logical_or = np.bitwise_or,
  logical_xor = np.bitwise_xor,
} do
  ---Combines the truth of two operands, in which any element but zero is true.
  ---@param a neap.Value
  ---@param b neap.Value
  ---@return neap.Array
  local function logical(a, b)
    return core.weak_like(bitwise(np.astype(a, "bool"), np.astype(b, "bool")), a, b)
  end
  core.method(name, 2, logical)
end

---True where an element is zero.
---@param a neap.Value
---@return neap.Array
local function logical_not(a)
  return core.weak_like(np.invert(np.astype(a, "bool")), a)
end
core.method("logical_not", 1, logical_not)

---True where |a - b| <= atol + rtol * |b|, by default with `rtol` 1e-5 and `atol` 1e-8.
---@param a neap.Value
---@param b neap.Value
---@param options? neap.Tolerance
---@return neap.Array
local function isclose(a, b, options)
  a, b = core.array(a), core.array(b)
  options = core.options(options, { "rtol", "atol", "equal_nan" })
  local rtol = core.numeric(options.rtol, "rtol", 1e-5)
  local atol = core.numeric(options.atol, "atol", 1e-8)
  local dtype, working = core.float_dtype(core.result_type(a, b, 1.0))
  local x, y = core.widen(a, dtype, working), core.widen(b, dtype, working)
  local close = (np.le(np.abs(x - y), atol + rtol * np.abs(y)) & isfinite(y)) | np.eq(x, y)
  if core.flag(options.equal_nan, "equal_nan", false) then close = close | (isnan(x) & isnan(y)) end
  return core.weak_like(close, a, b)
end
core.method("isclose", 3, isclose)

---Whether `isclose` holds everywhere. This is a read.
---@param a neap.Value
---@param b neap.Value
---@param options? neap.Tolerance
---@return boolean
local function allclose(a, b, options)
  return np.all(isclose(a, b, options)):item()
end
core.method("allclose", 3, allclose)

---Whether two arrays have the same shape and equal elements. This is a read.
---@param a neap.Value
---@param b neap.Value
---@param options? {equal_nan: boolean?}
---@return boolean
local function array_equal(a, b, options)
  a, b = core.array(a), core.array(b)
  local equal_nan = core.flag(core.options(options, { "equal_nan" }).equal_nan, "equal_nan", false)
  if core.shapes_differ(a, b) then return false end
  local equal = np.eq(a, b)
  if equal_nan then equal = equal | (isnan(a) & isnan(b)) end
  return np.all(equal):item()
end
core.method("array_equal", 3, array_equal)
