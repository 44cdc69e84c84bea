-- np.random's distributions of numbers: uniform, normal and integers.

---@type table, neap.Core
local np, core = ...

---A parameter of a distribution: a finite number, or an array that broadcasts to `shape`.
---@param value any
---@param what string names it in the error
---@param shape integer[]
---@param default? number used for nil
---@return number|neap.Array
local function parameter(value, what, shape, default)
  value = core.numeric(value, what, default)
  if type(value) == "number" then return core.finite(value, what) end
  local own = value.shape
  for axis, size in ipairs(own) do
    if #own > #shape or (size ~= 1 and size ~= shape[#shape - #own + axis]) then
      core.fail("%s has shape %s, which does not broadcast to %s", what, core.list_text(own),
        core.list_text(shape))
    end
  end
  return value
end

---The least float of `x`'s dtype that is greater than `x`.
---@param x neap.Array
---@return neap.Array
local function next_up(x)
  local dtype, _, bytes = core.dtype(x.dtype)
  local magnitude = np.bitcast(np.abs(x), "int" .. 8 * bytes)
  return np.where(np.lt(x, 0), -np.bitcast(magnitude - 1, dtype), np.bitcast(magnitude + 1, dtype))
end

---Moves values that rounding has put outside [low, high) to the nearest float inside.
---@param x neap.Array
---@param low neap.Array float64
---@param high neap.Array float64
---@return neap.Array
local function confine(x, low, high)
  local least = np.astype(low, x.dtype)
  least = np.where(np.lt(least, low), next_up(least), least)
  local greatest = -next_up(np.negative(np.astype(high, x.dtype)))
  return np.maximum(np.minimum(x, greatest), least)
end

---Floats spread evenly over [low, high), by default [0, 1). Where that is empty they are `low`.
---@param key neap.RandomKey
---@param shape neap.Shape
---@param options? {low: neap.Value?, high: neap.Value?, dtype: neap.Dtype?, device: string?}
---@return neap.Array
local function uniform(key, shape, options)
  shape = core.draw_shape(shape)
  options = core.options(options, { "low", "high", "dtype", "device" })
  local dtype, working = core.float_dtype(options.dtype, "float64")
  local unit = core.unit_interval(core.random_words(key, 1, shape), working)
  if options.low == nil and options.high == nil and dtype == working then
    return core.place(unit, options.device)
  end

  local low = parameter(options.low, "low", shape, 0)
  local high = parameter(options.high, "high", shape, 1)
  if type(low) == "number" and type(high) == "number" and low > high then
    core.fail("low (%s) must not be greater than high (%s)", low, high)
  end
  local max = np.finfo(dtype).max
  for _, bound in ipairs { low, high } do
    if type(bound) == "number" and (bound < -max or bound > max) then
      core.fail("%s does not fit %s, which holds %s to %s", bound, dtype, -max, max)
    end
  end
  -- In halves, because `high - low` may overflow.
  local from, to = np.astype(low, working) * 0.5, np.astype(high, working) * 0.5
  local x = np.astype((from + (to - from) * unit) * 2, dtype)
  x = confine(x, np.astype(low, "float64"), np.astype(high, "float64"))
  return core.place(x, options.device)
end
core.distribution("uniform", 2, uniform)

---Standard normal values by the Box-Muller method, in float32 or float64.
---@param key neap.RandomKey
---@param shape integer[]
---@param dtype neap.Dtype
---@return neap.Array
local function standard_normal(key, shape, dtype)
  local words = core.random_words(key, 1, shape)
  local unsigned, signed, scale
  if dtype == "float32" then
    unsigned, signed, scale = np.astype(words >> 32, "uint32"), np.astype(words, "int32"), 0x1p-32
  else
    unsigned, signed, scale = words, np.astype(core.random_words(key, 2, shape), "int64"), 0x1p-64
  end
  -- The tails come from the smallest values, so these keep all their bits, and none is 0.
  local unit = (np.astype(unsigned, dtype) + 0.5) * scale
  local angle = np.astype(signed, dtype) * (2 * math.pi * scale)
  return np.sqrt(-2 * np.log(unit)) * np.cos(angle)
end

---Normally distributed floats, by default with `mean` 0 and `std` 1.
---@param key neap.RandomKey
---@param shape neap.Shape
---@param options? {mean: neap.Value?, std: neap.Value?, dtype: neap.Dtype?, device: string?}
---@return neap.Array
local function normal(key, shape, options)
  shape = core.draw_shape(shape)
  options = core.options(options, { "mean", "std", "dtype", "device" })
  local dtype, working = core.float_dtype(options.dtype, "float64")
  local x = standard_normal(key, shape, working)
  if options.std ~= nil then
    local std = parameter(options.std, "std", shape)
    if type(std) == "number" and std < 0 then core.fail("std must not be negative, got %s", std) end
    x = x * core.coerce(std, working)
  end
  if options.mean ~= nil then
    x = x + core.coerce(parameter(options.mean, "mean", shape), working)
  end
  return core.place(np.astype(x, dtype), options.device)
end
core.distribution("normal", 2, normal)

---A bound of `integers`: a Lua integer that fits `dtype`, or an array of integers.
---@param value any
---@param what string names it in the error
---@param shape integer[]
---@param dtype neap.Dtype
---@return integer|neap.Array
local function integer_bound(value, what, shape, dtype)
  local bound = parameter(value, what, shape)
  if type(bound) == "number" then
    local integer = core.integer(bound, what)
    core.check_fits(integer, dtype)
    return integer
  end
  if core.is_float(bound.dtype) then
    core.fail("%s must hold integers, got %s", what, bound.dtype)
  end
  return bound
end

---Integers from `low` to `high`, both included. Where array bounds cross, the result is `low`.
---@param key neap.RandomKey
---@param low neap.Value
---@param high neap.Value
---@param shape neap.Shape
---@param options? {dtype: neap.Dtype?, device: string?}
---@return neap.Array
local function integers(key, low, high, shape, options)
  shape = core.draw_shape(shape)
  options = core.options(options, { "dtype", "device" })
  local dtype, kind = core.dtype(options.dtype, "int64")
  if kind == "float" then core.fail("dtype must be an integer dtype or bool, got %s", dtype) end
  local least = integer_bound(low, "low", shape, dtype)
  local greatest = integer_bound(high, "high", shape, dtype)
  if type(least) == "number" and type(greatest) == "number" then
    local crossed = greatest < least
    if dtype == "uint64" then crossed = math.ult(greatest, least) end
    if crossed then core.fail("low (%d) must not be greater than high (%d)", least, greatest) end
  else
    least = core.coerce(least, dtype)
    greatest = np.maximum(core.coerce(greatest, dtype), least)
    least, greatest = np.astype(least, "uint64"), np.astype(greatest, "uint64")
  end
  local values = np.astype(core.random_offsets(key, shape, greatest - least) + least, dtype)
  return core.place(values, options.device)
end
core.distribution("integers", 4, integers)
