-- What the functions that work along axes share, added to `core`.

local np = ...
---@class neap.Core
local core = select(2, ...)

---`a` as a new array that can be assigned into. Unlike `copy`, it never costs a kernel.
---@param a neap.Value
---@return neap.Array
function core.view(a)
  return np.reshape(a, core.array(a).shape)
end

---The index that has `entry` for one axis, and takes the whole of every other.
---@param axis integer
---@param entry integer|integer[]|neap.Array
---@return table
function core.index_along(axis, entry)
  local index = {}
  for earlier = 1, axis - 1 do
    index[earlier] = {}
  end
  index[axis] = entry
  return index
end

---A read-only view of `count` places along an axis, from the place `first`, which is positive.
---@param a neap.Array
---@param axis integer
---@param first integer
---@param count integer
---@return neap.Array
function core.slice_along(a, axis, first, count)
  return a[core.index_along(axis, { first, first + count - 1 })]
end

---Floats with -inf after each of these axes whose size is free, so that they have a maximum.
---@param x neap.Array
---@param axes integer[]
---@return neap.Array
function core.never_empty(x, axes)
  for _, axis in ipairs(axes) do
    local shape = x.shape
    if core.is_free(shape[axis]) then
      shape[axis] = 1
      x = np.concatenate({ x, np.broadcast_to(core.coerce(-math.huge, x.dtype), shape) }, axis)
    end
  end
  return x
end

---The array and axis to work along: as given or, with no axis, the flattened array and 1.
---@param a neap.Value
---@param axis any
---@return neap.Array
---@return integer
function core.axis_or_flat(a, axis)
  a = core.array(a)
  if axis == nil then return np.reshape(a, { -1 }), 1 end
  return a, core.axis(axis, a.ndim)
end

---The narrowest dtype that is fast for indices up to `greatest`.
---@param greatest integer
---@return neap.Dtype
function core.index_dtype(greatest)
  return not core.is_free(greatest) and greatest < 1 << 31 and "int32" or "int64"
end

---The indices 1 to `count`.
---@param count integer
---@return neap.Array
function core.positions(count)
  return np.astype(core.iota(count), core.index_dtype(count)) + 1
end

---`value` as an array, which must have an integer dtype.
---@param value any
---@param what string names it in the error
---@return neap.Array
function core.integers(value, what)
  if type(value) == "number" then return core.array(core.integer(value, what)) end
  local a = core.indices(value)
  local dtype, kind = core.dtype(a.dtype)
  if kind == "bool" or kind == "float" then
    core.fail("%s must be integers, got %s", what, dtype)
  end
  return a
end

---An option that is one of a few words. The first is the default.
---@param value any
---@param what string names it in the error
---@param words string[]
---@return string
function core.one_of(value, what, words)
  local is_known = value == nil
  for _, word in ipairs(words) do
    is_known = is_known or value == word
  end
  if not is_known then
    core.fail('%s must be "%s" or "%s", got %s', what, table.concat(words, '", "', 1, #words - 1),
      words[#words], core.describe(value))
  end
  return value or words[1]
end
