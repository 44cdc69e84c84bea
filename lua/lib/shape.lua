-- Rearrangements of axes that are composed from the VM's own views, and `stack`.

---@type table, neap.Core
local np, core = ...

---Reads `[axes][, {axis=}]`.
---@param rank integer
---@param axes any
---@param options any
---@return integer[]? axes nil if none was given
local function optional_axes(rank, axes, options)
  axes = core.keywords({ "axis" }, 1, axes, options).axis
  if axes == nil then return nil end
  return core.axis_list(axes, rank)
end

---All the elements as a vector, in row-major order.
---@param a neap.Value
---@return neap.Array
local function flatten(a)
  return np.reshape(a, { -1 })
end
core.method("flatten", 1, flatten)
core.alias("ravel", "flatten")

---Exchanges two axes.
---@param a neap.Value
---@param first integer
---@param second integer
---@return neap.Array
local function swapaxes(a, first, second)
  a = core.array(a)
  first, second = core.axis(first, a.ndim), core.axis(second, a.ndim)
  local order = core.every_axis(a.ndim)
  order[first], order[second] = second, first
  return np.transpose(a, order)
end
core.method("swapaxes", 3, swapaxes)

---Moves axes to new places. The others keep their order.
---@param a neap.Value
---@param source integer|integer[]
---@param destination integer|integer[]
---@return neap.Array
local function moveaxis(a, source, destination)
  a = core.array(a)
  local from, to = core.axis_list(source, a.ndim), core.axis_list(destination, a.ndim)
  if #from ~= #to then
    core.fail("source %s and destination %s must name as many axes as each other",
      core.list_text(from), core.list_text(to))
  end
  local order, moved = {}, {}
  for i, axis in ipairs(from) do
    order[to[i]], moved[axis] = axis, true
  end
  local place = 1
  for axis = 1, a.ndim do
    if not moved[axis] then
      while order[place] do
        place = place + 1
      end
      order[place] = axis
    end
  end
  return np.transpose(a, order)
end
core.method("moveaxis", 3, moveaxis)

---Removes these axes, which must have size 1, or by default every axis of size 1.
---@param a neap.Value
---@param axes? integer|table
---@param options? {axis: integer|integer[]|nil}
---@return neap.Array
local function squeeze(a, axes, options)
  a = core.array(a)
  local shape, chosen = a.shape, optional_axes(a.ndim, axes, options)
  local removed = {}
  for _, axis in ipairs(chosen or core.every_axis(a.ndim)) do
    if shape[axis] == 1 then
      table.insert(removed, axis)
    elseif core.is_free(shape[axis]) then
      core.fail("axis %d has a free size, which may or may not be 1: name the axes to remove", axis)
    elseif chosen then
      core.fail("axis %d of shape %s does not have size 1", axis, core.list_text(shape))
    end
  end
  table.sort(removed)
  return core.drop_axes(a, removed)
end
core.method("squeeze", 3, squeeze)

---Reverses the order of the elements along these axes, or by default along all.
---@param a neap.Value
---@param axes? integer|table
---@param options? {axis: integer|integer[]|nil}
---@return neap.Array
local function flip(a, axes, options)
  a = core.array(a)
  local chosen = optional_axes(a.ndim, axes, options) or core.every_axis(a.ndim)
  if #chosen == 0 then return np.copy(a) end
  local index = {}
  for axis = 1, a.ndim do
    index[axis] = {}
  end
  for _, axis in ipairs(chosen) do
    index[axis] = { -1, 1, -1 }
  end
  return core.view(a[index])
end
core.method("flip", 3, flip)

---Joins arrays of one shape along a new axis, by default the first.
---@param list neap.Value[]
---@param ... integer|table `[axis]`
---@return neap.Array
local function stack(list, ...)
  if core.is_options(list) then core.fail("options go in a table of their own, after the list") end
  if type(list) ~= "table" then
    core.fail("expected a list of arrays, as in {a, b}, got %s", core.describe(list))
  end
  if #list == 0 then core.fail("the list of arrays is empty") end
  local first = core.array(list[1])
  local axis = core.keywords({ "axis" }, 1, ...).axis
  axis = axis == nil and 1 or core.axis(axis, first.ndim + 1)
  local slices, strong = {}, nil
  for _, item in ipairs(list) do
    strong = strong or np.isarray(item) and item
  end
  for i = 1, #list do
    local a = i == 1 and first or core.array(list[i])
    -- A view is never weak, so Lua's values must give way before they get their new axis.
    if strong and not np.isarray(list[i]) then a = core.coerce(a, core.result_type(a, strong)) end
    if core.shapes_differ(a, first) then
      core.fail("array %d has shape %s, but array 1 has shape %s", i, core.list_text(a.shape),
        core.list_text(first.shape))
    end
    slices[i] = np.expand_dims(a, axis)
  end
  return np.concatenate(slices, axis)
end
core.define("stack", 3, stack)
