-- np.ragged: sequences of uneven length, held as their rows end to end and a vector of lengths.

---@type table, neap.Core
local np, core = ...

---@class Sequences
---@field lengths neap.Array int64, on the rows' device
---@field offsets neap.Array how many rows come before each sequence, and then in all
---@field count integer

---@param value any
---@return neap.Array
local function length_vector(value)
  local lengths = core.indices(value)
  local _, kind = core.dtype(lengths.dtype)
  if lengths.ndim ~= 1 or (lengths.size ~= 0 and kind ~= "signed" and kind ~= "unsigned") then
    core.fail("the lengths must be a vector of integers, got %s of shape %s", lengths.dtype,
      core.list_text(lengths.shape))
  end
  return lengths
end

---Reads the lengths, which is free if they are host-known, and checks them.
---@param lengths neap.Array
---@param rows? integer what they must add up to
---@return integer[] list
---@return integer total
---@return integer longest
local function read_lengths(lengths, rows)
  local list = lengths.size == 0 and {} or lengths:totable() -- a placeholder cannot be read
  local total, longest = 0, 0
  for _, length in ipairs(list) do
    if length < 0 then core.fail("a count or length must not be negative, got %d", length) end
    if length > math.maxinteger - total then core.fail("the lengths add up to 2^63 or more") end
    total, longest = total + length, math.max(longest, length)
  end
  if rows and total ~= rows then
    core.fail("the lengths add up to %d, but there are %d rows", total, rows)
  end
  return list, total, longest
end

---Lays out the sequences beside `data` without reading anything. Bad lengths are found by the work.
---@param data neap.Array
---@param value any the lengths
---@param rows integer
---@return Sequences
local function sequences(data, value, rows)
  local lengths = length_vector(value)
  -- Lua's own values are checked at once. So is the case in which there will be no work.
  if not np.isarray(value) or lengths.size == 0 then read_lengths(lengths, rows) end
  lengths = np.astype(core.enter(lengths, data), "int64")
  -- Capped, so that their sum cannot wrap round to the right one.
  local most, cap = core.array(rows), 1 << 62
  if core.is_free(rows) or core.is_free(#lengths) then
    cap = np.maximum(cap // (core.array(#lengths) + 1), most + 1)
  else
    cap = math.max(cap // (#lengths + 1), rows + 1)
  end
  local counted = np.minimum(core.require(lengths, np.ge(lengths, 0), "count"), cap)
  local offsets = np.cumsum(np.concatenate { { 0 }, counted })
  local total = offsets[-1]
  if core.is_free(rows) then
    total = core.require(total, np.eq(total, most), "free total")
  else
    total = core.require(total, np.eq(total, rows), "total", rows)
  end
  -- A GPU goes on after a failed check, and should not then report these as bad indices.
  offsets = np.clip(np.minimum(offsets, total), 0, most)
  return { lengths = lengths, offsets = offsets, count = #lengths }
end

---A vector with one element for each row of `a`, shaped to broadcast along those rows.
---@param vector neap.Array
---@param a neap.Array
---@param leading? integer how many axes of `a` the vector stands for, 1 by default
---@return neap.Array
local function along_rows(vector, a, leading)
  for _ = (leading or 1) + 1, a.ndim do
    vector = np.expand_dims(vector, -1)
  end
  return vector
end

---The sequence that each row belongs to.
---@param s Sequences
---@param rows integer
---@return neap.Array
local function owners(s, rows)
  local none = np.broadcast_to(core.coerce(0, core.index_dtype(s.count)), rows + 1)
  local starts = np.scatter_add(none, s.offsets[{ { 1, -2 } }] + 1, 1)
  return np.cumsum(starts, { dtype = starts.dtype })[{ { 1, -2 } }]
end

---The offsets, but an error if a sequence is empty.
---@param s Sequences
---@return neap.Array
local function filled_offsets(s)
  local numbers = core.require(core.iota(s.count) + 1, np.gt(s.lengths, 0), "filled")
  return s.count ~= 0 and s.offsets + (np.min(numbers) - 1) or s.offsets
end

---@param data any
---@param lengths any
---@return neap.Array
---@return Sequences
local function arguments(data, lengths)
  data = core.with_axes(data, "the data", 1)
  return data, sequences(data, lengths, #data)
end

---As `arguments`, for a function that chooses an element of each sequence.
---@param data any
---@param lengths any
---@return neap.Array data
---@return neap.Array offsets
local function choice_arguments(data, lengths)
  local rows, s = arguments(data, lengths)
  if #rows == 0 and s.count ~= 0 then
    core.fail("sequence 1 is empty, so no element of it can be chosen")
  end
  return rows, filled_offsets(s)
end

---The sum of each sequence.
---@param rows neap.Array
---@param offsets neap.Array
---@return neap.Array
local function sums(rows, offsets)
  -- With no rows there would be no work to find bad lengths, so there is one that nothing uses.
  if #rows == 0 then rows = np.sum(rows, 1, { keepdims = true }) end
  return core.segments(rows, offsets, "sum")
end

local ragged = {}

---@param list neap.Value[]
---@return neap.Array data
---@return neap.Array lengths
function ragged.flatten(list)
  if type(list) ~= "table" or core.is_options(list) then
    core.fail("expected a list of arrays, as in {a, b}, got %s", core.describe(list))
  end
  local pieces, lengths = {}, {}
  for i = 1, #list do
    local piece = core.with_axes(list[i], "sequence " .. i, 1)
    lengths[i] = #piece
    -- An empty table says nothing of the rows' shape or dtype.
    if np.isarray(list[i]) or lengths[i] > 0 then pieces[#pieces + 1] = piece end
  end
  return np.concatenate(pieces[1] and pieces or { {} }), np.array(lengths, { dtype = "int64" })
end

---@param data neap.Value
---@param lengths neap.Value
---@return neap.Array[]
function ragged.unflatten(data, lengths)
  data = core.with_axes(data, "the data", 1)
  local list, before = {}, 0
  for i, length in ipairs((read_lengths(length_vector(lengths), #data))) do
    list[i], before = np.copy(data[{ { before + 1, before + length } }]), before + length
  end
  return list
end

---@param data neap.Value
---@param lengths neap.Value
---@return neap.Array
function ragged.sum(data, lengths)
  local rows, s = arguments(data, lengths)
  local _, kind = core.dtype(rows.dtype)
  if kind ~= "float" then rows = np.astype(rows, kind == "unsigned" and "uint64" or "int64") end
  return sums(rows, s.offsets)
end

---@param data neap.Value
---@param lengths neap.Value
---@return neap.Array
function ragged.mean(data, lengths)
  local rows, s = arguments(data, lengths)
  local x, dtype = core.as_floats(rows)
  local counts = np.astype(np.maximum(s.lengths, 1), x.dtype)
  return np.astype(sums(x, s.offsets) / along_rows(counts, x), dtype)
end

for _, extreme in ipairs { "min", "max" } do
  ---@param data neap.Value
  ---@param lengths neap.Value
  ---@return neap.Array
  ragged[extreme] = function(data, lengths)
    local rows, offsets = choice_arguments(data, lengths)
    return core.segments(rows, offsets, extreme)
  end
end

---@param data neap.Value
---@param lengths neap.Value
---@return neap.Array
function ragged.first(data, lengths)
  local rows, offsets = choice_arguments(data, lengths)
  return np.copy(rows[np.minimum(offsets[{ { 1, -2 } }] + 1, core.array(#rows))])
end

---@param data neap.Value
---@param lengths neap.Value
---@return neap.Array
function ragged.last(data, lengths)
  local rows, offsets = choice_arguments(data, lengths)
  return np.copy(rows[np.maximum(offsets[{ { 2 } }], 1)])
end

---@param data neap.Value
---@param lengths neap.Value
---@return neap.Array
function ragged.softmax(data, lengths)
  local rows, s = arguments(data, lengths)
  local x, dtype = core.as_floats(rows)
  local owner = owners(s, #x)
  local e = np.exp(x - core.segments(x, s.offsets, "max")[owner])
  return np.astype(e / core.segments(e, s.offsets, "sum")[owner], dtype)
end

---@param data neap.Value
---@param lengths neap.Value
---@param ... integer|table `[width][, {value=}]`
---@return neap.Array
function ragged.pad(data, lengths, ...)
  local rows, s = arguments(data, lengths)
  local options = core.keywords({ "width", "value" }, 1, ...)
  local width = options.width == nil and select(3, read_lengths(length_vector(lengths), #rows))
    or core.size(options.width, "the width")
  local fill, shape = core.coerce(options.value or 0, rows.dtype), rows.shape
  if #rows == 0 or width == 0 then
    if select(3, read_lengths(length_vector(lengths), #rows)) > width then
      core.fail("there are %d rows, which do not fit a width of 0", #rows)
    end
    shape[1] = width
    return core.place(np.broadcast_to(fill, { s.count, table.unpack(shape) }), core.device_of(rows))
  end
  local fitting = core.require(s.lengths, np.le(s.lengths, width), "width", width)
  local place = core.iota(width) + 1
  local picked = rows[np.minimum(s.offsets[{ { 1, -2 }, np.newaxis }] + place, core.array(#rows))]
  return np.where(along_rows(np.le(place, np.expand_dims(fitting, 2)), picked, 2), picked, fill)
end

---@param padded neap.Value
---@param lengths neap.Value
---@return neap.Array
function ragged.unpad(padded, lengths)
  padded = core.with_axes(padded, "the padded array", 2)
  local list, rows, longest = read_lengths(length_vector(lengths))
  if #list ~= #padded then core.fail("there are %d lengths for %d sequences", #list, #padded) end
  if longest > padded.shape[2] then
    core.fail("a sequence of length %d does not fit a width of %d", longest, padded.shape[2])
  end
  local s = sequences(padded, lengths, rows)
  local owner = owners(s, rows)
  return np.copy(padded[{ owner, core.iota(rows) + 1 - s.offsets[owner] }])
end

np.ragged = {}
for name, fn in pairs(ragged) do
  local most = name == "flatten" and 1 or name == "pad" and 4 or 2
  np.ragged[name] = core.wrap("ragged." .. name, most, fn)
end
