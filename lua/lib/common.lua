-- What the other files here share, added to `core`: reading arguments, and facts about dtypes.

local np = ...
---@class neap.Core
local core = select(2, ...)

local MOST_STEPS = 1 << 24

---A value as an error message shows it. An array is never read.
---@param value any
---@return string
function core.describe(value)
  if np.isarray(value) then return "an array" end
  if core.is_free(value) then return "a free size, which serves only as a size in a shape" end
  local kind = type(value)
  if kind == "string" then return ("%q"):format(value) end
  if kind == "number" or kind == "boolean" or kind == "nil" then return tostring(value) end
  return "a " .. kind
end

---A shape or a list of axes as an error message shows it.
---@param list integer[]
---@return string
function core.list_text(list)
  local words = {}
  for i, size in ipairs(list) do
    words[i] = tostring(size) -- which may be free
  end
  return "{" .. table.concat(words, ", ") .. "}"
end

---Whether `value` is a table that can only be options where no list is expected, as `{}` is.
---@param value any
---@return boolean
function core.maybe_options(value)
  return core.is_options(value) or (type(value) == "table" and next(value) == nil)
end

---Reads `[value, ...][, options]` into a new table. The values stand for the first of `names`.
---@param names string[] every option allowed
---@param positional integer how many of them may also be given by position
---@param ... any
---@return table
function core.keywords(names, positional, ...)
  local given, count = { ... }, select("#", ...)
  while count > 0 and given[count] == nil do
    count = count - 1
  end
  local result = {}
  if count > positional or core.maybe_options(given[count]) then
    local options = core.options(given[count], names)
    for _, name in ipairs(names) do
      result[name] = options[name]
    end
    count = count - 1
  end
  for i = 1, count do
    if core.is_options(given[i]) then core.fail("the table of options must come last") end
    if given[i] ~= nil then
      if result[names[i]] ~= nil then core.fail("%s is given twice", names[i]) end
      result[names[i]] = given[i]
    end
  end
  return result
end

---A boolean option.
---@param value any
---@param what string names it in the error
---@param default boolean used for nil
---@return boolean
function core.flag(value, what, default)
  if value == nil then return default end
  if type(value) ~= "boolean" then
    core.fail("%s must be true or false, got %s", what, core.describe(value))
  end
  return value
end

---A Lua number that is neither infinite nor NaN.
---@param value any
---@param what string names it in the error
---@return number
function core.finite(value, what)
  if np.isarray(value) then
    core.fail("%s must be a Lua number, got an array: read it with :item()", what)
  elseif type(value) ~= "number" or value - value ~= 0 then
    core.fail("%s must be a finite number, got %s", what, core.describe(value))
  end
  return value
end

---A Lua number as it is, or an array or table as an array.
---@param value any
---@param what string names it in the error
---@param default? number used for nil
---@return number|neap.Array
function core.numeric(value, what, default)
  if value == nil then value = default end
  if type(value) == "number" then return value end
  if type(value) ~= "table" and not np.isarray(value) then
    core.fail("%s must be a number or an array, got %s", what, core.describe(value))
  end
  return core.array(value)
end

---An integer that is not negative.
---@param value any
---@param what string names it in the error
---@return integer
function core.size(value, what)
  value = core.integer(value, what)
  if value < 0 then core.fail("%s must not be negative, got %d", what, value) end
  return value
end

---A count of things that are recorded one by one, which must not take hours or fill the memory.
---@param count integer
---@param what string names the things in the error
---@return integer
function core.steps(count, what)
  if count > MOST_STEPS then core.fail("%d %s are too many: the limit is 2^24", count, what) end
  return count
end

---An array of rank 1.
---@param value any
---@param what string names it in the error
---@param length? integer that it must have
---@return neap.Array
function core.vector(value, what, length)
  local a = core.array(core.numeric(value, what))
  if a.ndim ~= 1 or #a ~= (length or #a) then
    core.fail("%s must be a vector%s, got shape %s", what,
      length and " of " .. tostring(length) or "", core.list_text(a.shape))
  end
  return a
end

---An array with at least this many axes.
---@param value any
---@param what string names it in the error
---@param least 1|2
---@return neap.Array
function core.with_axes(value, what, least)
  local a = core.array(core.numeric(value, what))
  if a.ndim < least then
    core.fail("%s must have at least %s, got shape %s", what,
      least > 1 and "two axes" or "one axis", core.list_text(a.shape))
  end
  return a
end

---One number of `dtype`, such as a value to fill with.
---@param value any
---@param what string names it in the error
---@param dtype neap.Dtype
---@return neap.Array
function core.one_number(value, what, dtype)
  local a = core.coerce(value, dtype)
  if a.ndim > 0 then
    core.fail("%s must be one number, got shape %s", what, core.list_text(a.shape))
  end
  return a
end

---One axis or a table of distinct ones, as a list from 1 in the order given.
---@param value any
---@param rank integer
---@return integer[]
function core.axis_list(value, rank)
  if type(value) ~= "table" or core.is_options(value) then return { core.axis(value, rank) } end
  local axes, seen = {}, {}
  for i = 1, #value do
    local axis = core.axis(value[i], rank)
    if seen[axis] then core.fail("axis %d is given twice", axis) end
    axes[i], seen[axis] = axis, true
  end
  return axes
end

---The axes of an array of this rank, in order.
---@param rank integer
---@return integer[]
function core.every_axis(rank)
  local axes = {}
  for axis = 1, rank do
    axes[axis] = axis
  end
  return axes
end

---Whether two sizes are known to differ. A free size is checked when the program is called.
---@param a any
---@param b any
---@return boolean
function core.sizes_differ(a, b)
  return a ~= b and not core.is_free(a) and not core.is_free(b)
end

---Whether the shapes of two arrays are known to differ.
---@param a neap.Array
---@param b neap.Array
---@return boolean
function core.shapes_differ(a, b)
  if a.ndim ~= b.ndim then return true end
  local other = b.shape
  for axis, size in ipairs(a.shape) do
    if core.sizes_differ(size, other[axis]) then return true end
  end
  return false
end

---Whether two arrays are known to have one shape.
---@param a neap.Array
---@param b neap.Array
---@return boolean
function core.same_shape(a, b)
  if a.ndim ~= b.ndim then return false end
  local other = b.shape
  for axis, size in ipairs(a.shape) do
    if size ~= other[axis] then return false end
  end
  return true
end

---`a` without these axes, each of which has size 1.
---@param a neap.Array
---@param axes integer[] ascending
---@return neap.Array
function core.drop_axes(a, axes)
  local shape = a.shape
  for i = #axes, 1, -1 do
    table.remove(shape, axes[i])
  end
  return np.reshape(a, shape)
end

---A vector as an array of this rank that varies along one axis.
---@param vector neap.Array
---@param axis integer
---@param rank integer
---@return neap.Array
function core.lay_along(vector, axis, rank)
  local shape = {}
  for i = 1, rank do
    shape[i] = i == axis and #vector or 1
  end
  return np.reshape(vector, shape)
end

---`a` as a matrix in which each row holds these axes, and the sizes of the other axes.
---@param a neap.Array
---@param axes integer[] ascending
---@return neap.Array rows
---@return integer[] others
function core.as_rows(a, axes)
  local others, places, height, length = a.shape, {}, 1, 1
  for i = #axes, 1, -1 do
    places[i], length = i - #axes - 1, length * table.remove(others, axes[i])
  end
  for _, size in ipairs(others) do
    height = height * size
  end
  return np.reshape(np.moveaxis(a, axes, places), { height, length }), others
end

---As `require`, for numbers of any dtype, which the message does not show.
---@param a neap.Array
---@param ok neap.Array
---@param rule string
---@return neap.Array
function core.checked(a, ok, rule)
  return a * np.astype(core.require(1, ok, rule), a.dtype) -- which a gradient passes through
end

---`take(total)`, but with a gradient of 0, and not NaN, where the total is 0.
---@param take fun(total: neap.Array): neap.Array
---@param total neap.Array
---@return neap.Array
function core.root(take, total)
  local is_zero = np.eq(total, 0)
  return np.where(is_zero, np.stop_gradient(take(total)), take(np.where(is_zero, 1, total)))
end

---Whether this is one of the four float dtypes.
---@param dtype neap.Dtype
---@return boolean
function core.is_float(dtype)
  return select(2, core.dtype(dtype)) == "float"
end

---A dtype that must be a float, and the one to compute in so that the result is rounded once.
---@param value any a dtype's name
---@param default? neap.Dtype used for nil
---@return neap.Dtype dtype
---@return neap.Dtype working
function core.float_dtype(value, default)
  local dtype, kind, bytes = core.dtype(value, default)
  if kind ~= "float" then core.fail("dtype must be a float dtype, got %s", dtype) end
  return dtype, bytes == 2 and "float32" or dtype
end

---The dtype to compute in so that a result of this one is rounded once.
---@param dtype neap.Dtype
---@return neap.Dtype
function core.working_dtype(dtype)
  return core.is_float(dtype) and select(2, core.float_dtype(dtype)) or dtype
end

---`value` as an operand of `dtype` would be, in the dtype that a composite computes in.
---@param value neap.Value
---@param dtype neap.Dtype
---@param working neap.Dtype
---@return neap.Array
function core.widen(value, dtype, working)
  return np.astype(core.coerce(value, dtype), working)
end

---The least and greatest values of an integer or bool dtype. uint64's greatest wraps to -1.
---@param dtype neap.Dtype
---@return integer least
---@return integer greatest
function core.limits(dtype)
  local _, kind, bytes = core.dtype(dtype)
  if kind == "bool" then return 0, 1 end
  if kind == "unsigned" then return 0, (1 << 8 * bytes) - 1 end
  local half = 1 << 8 * bytes - 1
  return -half, half - 1
end

---Fails unless the dtype holds this integer. Beside uint64 an integer stands for its 64 bits.
---@param value integer
---@param dtype neap.Dtype
function core.check_fits(value, dtype)
  if dtype == "uint64" or core.is_float(dtype) then return end
  local least, greatest = core.limits(dtype)
  if value < least or value > greatest then
    core.fail("%d does not fit %s, which holds %d to %d", value, dtype, least, greatest)
  end
end

---`a` in the dtype that a statistic computes in, and the float dtype of the result.
---@param a neap.Array
---@param requested? neap.Dtype
---@return neap.Array
---@return neap.Dtype
function core.as_floats(a, requested)
  local default = core.is_float(a.dtype) and a.dtype or "float64"
  local dtype, working = core.float_dtype(requested, default)
  return np.astype(a, working), dtype
end
