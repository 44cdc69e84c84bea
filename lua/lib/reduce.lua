-- Reductions that are composed from the VM's own. Each takes `a[, axes][, options]`, with the
-- options `axis` and `keepdims` and any that it names.

---@type table, neap.Core
local np, core = ...

local NONE, DTYPE, SPREAD = {}, { "dtype" }, { "ddof", "dtype" }
local KEEP = { keepdims = true }

---The `ddof` option, 0 by default.
---@param options table
---@return number
local function ddof(options)
  return options.ddof == nil and 0 or core.finite(options.ddof, "ddof")
end

---The variance, in two passes and not yet rounded, and the dtype to round it to.
---@param ... any
---@return neap.Array
---@return neap.Dtype
local function variance(...)
  local a, axes, keepdims, options = core.reduction(SPREAD, ...)
  local x, dtype = core.as_floats(a, options.dtype)
  local deviation = x - np.mean(x, axes, KEEP)
  local freedom = np.maximum(core.count(x, axes) - ddof(options), 0)
  return np.sum(deviation * deviation, axes, { keepdims = keepdims }) / freedom, dtype
end

---The variance: the sum of squared deviations from the mean, over the count less `ddof`.
---@param ... any `a[, axes][, {axis=, keepdims=, ddof=, dtype=}]`
---@return neap.Array
local function var(...)
  local result, dtype = variance(...)
  return np.astype(result, dtype)
end
core.method("var", 3, var)

---The standard deviation: the square root of `var`.
---@param ... any `a[, axes][, {axis=, keepdims=, ddof=, dtype=}]`
---@return neap.Array
local function std(...)
  local result, dtype = variance(...)
  return np.astype(core.root(np.sqrt, result), dtype)
end
core.method("std", 3, std)

---Where the first NaN is, or else the first element equal to what `extreme` finds.
---@param extreme function np.min or np.max
---@param ... any
---@return neap.Array
local function position_of(extreme, ...)
  local a, axes, keepdims = core.reduction(NONE, ...)
  local shape, layout, count = a.shape, {}, 1
  for axis = 1, #shape do
    layout[axis] = 1
  end
  for _, axis in ipairs(axes) do
    if shape[axis] == 0 then
      core.fail("axis %d of shape %s is empty, so no element can be chosen", axis,
        core.list_text(shape))
    end
    layout[axis], count = shape[axis], count * shape[axis]
  end
  local found = np.eq(a, extreme(a, axes, KEEP))
  if core.is_float(a.dtype) then found = found | np.isnan(a) end
  -- A vector register holds twice as many int32 as int64.
  local dtype = core.index_dtype(count)
  local offsets = np.reshape(np.astype(core.iota(count), dtype), layout)
  local _, nowhere = core.limits(dtype)
  local first = np.min(np.where(found, offsets, nowhere), axes, { keepdims = keepdims })
  return np.astype(first, "int64") + 1
end

---The position, from 1, of the first least element. Several axes count as one, in row-major order.
---@param ... any `a[, axes][, {axis=, keepdims=}]`
---@return neap.Array
local function argmin(...)
  return position_of(np.min, ...)
end
core.method("argmin", 3, argmin)

---The position, from 1, of the first greatest element. Several axes count as in `argmin`.
---@param ... any `a[, axes][, {axis=, keepdims=}]`
---@return neap.Array
local function argmax(...)
  return position_of(np.max, ...)
end
core.method("argmax", 3, argmax)

---How many elements are not zero.
---@param ... any `a[, axes][, {axis=, keepdims=}]`
---@return neap.Array
local function count_nonzero(...)
  local a, axes, keepdims = core.reduction(NONE, ...)
  return np.sum(np.astype(a, "bool"), axes, { keepdims = keepdims })
end
core.method("count_nonzero", 3, count_nonzero)

---log(sum(exp(a))), without overflow. It is -inf over an empty axis.
---@param ... any `a[, axes][, {axis=, keepdims=}]`
---@return neap.Array
local function logsumexp(...)
  local a, axes, keepdims = core.reduction(NONE, ...)
  local x, dtype = core.as_floats(a)
  local shift = 0 ---@type number|neap.Array
  if x.size ~= 0 then
    -- An infinity taken from itself would give NaN, and left alone it gives the right answer.
    local peak = np.max(core.never_empty(x, axes), axes, KEEP)
    shift = np.stop_gradient(np.where(np.isfinite(peak), peak, 0)) -- which cancels out
  end
  -- The peak's own term, 1, stays out of the sum, where it would round small terms away.
  local at_peak = np.astype(np.eq(x, shift), x.dtype)
  local others = np.sum(np.exp(x - shift) - at_peak, axes, KEEP)
  local ties = np.sum(at_peak, axes, KEEP) - 1
  local result = np.astype(np.log1p(others + ties) + shift, dtype)
  return keepdims and result or core.drop_axes(result, axes)
end
core.method("logsumexp", 3, logsumexp)

---The sum of the elements that are not NaN.
---@param ... any `a[, axes][, {axis=, keepdims=, dtype=}]`
---@return neap.Array
local function nansum(...)
  local a, axes, keepdims, options = core.reduction(DTYPE, ...)
  if core.is_float(a.dtype) then a = np.where(np.isnan(a), 0, a) end
  return np.sum(a, axes, { keepdims = keepdims, dtype = options.dtype })
end
core.method("nansum", 3, nansum)

---The sum of the `present` elements of `x`, and how many they are, both in `x`'s dtype.
---@param x neap.Array
---@param present neap.Array
---@param axes integer[]
---@param keepdims boolean
---@return neap.Array sum
---@return neap.Array count
local function tally(x, present, axes, keepdims)
  local options = { keepdims = keepdims }
  local count = np.astype(np.sum(present, axes, options), x.dtype)
  return np.sum(np.where(present, x, 0), axes, options), count
end

---The mean of the elements that are not NaN, or NaN if there are none.
---@param ... any `a[, axes][, {axis=, keepdims=, dtype=}]`
---@return neap.Array
local function nanmean(...)
  local a, axes, keepdims, options = core.reduction(DTYPE, ...)
  local x, dtype = core.as_floats(a, options.dtype)
  local sum, count = tally(x, np.eq(x, x), axes, keepdims)
  return np.astype(sum / count, dtype)
end
core.method("nanmean", 3, nanmean)

---The standard deviation of the elements that are not NaN, or NaN unless they outnumber `ddof`.
---@param ... any `a[, axes][, {axis=, keepdims=, ddof=, dtype=}]`
---@return neap.Array
local function nanstd(...)
  local a, axes, keepdims, options = core.reduction(SPREAD, ...)
  local x, dtype = core.as_floats(a, options.dtype)
  local present = np.eq(x, x)
  local sum, count = tally(x, present, axes, true)
  local deviation = np.where(present, x - sum / count, 0) -- so that no NaN reaches a gradient
  local freedom = count - ddof(options)
  local spread = core.root(np.sqrt, np.sum(deviation * deviation, axes, KEEP) / freedom)
  local result = np.astype(np.where(np.gt(freedom, 0), spread, np.nan), dtype)
  return keepdims and result or core.drop_axes(result, axes)
end
core.method("nanstd", 3, nanstd)

---What `extreme` finds among the elements that are not NaN, or NaN if there are none.
---@param extreme function np.min or np.max
---@param neutral number a value that never changes its result
---@param ... any
---@return neap.Array
local function extreme_of_numbers(extreme, neutral, ...)
  local a, axes, keepdims = core.reduction(NONE, ...)
  local options = { keepdims = keepdims }
  if not core.is_float(a.dtype) then return extreme(a, axes, options) end
  local missing = np.isnan(a)
  local result = extreme(np.where(missing, neutral, a), axes, options)
  return np.where(np.all(missing, axes, options), np.nan, result)
end

---The least element that is not NaN, or NaN if there is none.
---@param ... any `a[, axes][, {axis=, keepdims=}]`
---@return neap.Array
local function nanmin(...)
  return extreme_of_numbers(np.min, math.huge, ...)
end
core.method("nanmin", 3, nanmin)

---The greatest element that is not NaN, or NaN if there is none.
---@param ... any `a[, axes][, {axis=, keepdims=}]`
---@return neap.Array
local function nanmax(...)
  return extreme_of_numbers(np.max, -math.huge, ...)
end
core.method("nanmax", 3, nanmax)
