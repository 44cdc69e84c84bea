-- The target for np.einsum. An input is a spec, a zero byte, and choices of shapes. The same sum is
-- worked out here by plain loops, and the two must agree on its value, or that there is none.
local np = require "neap"
local choices = require "choices"
local errors = require "errors"

local MOST_OPERANDS, MOST_PRODUCTS, MOST_AXES = 12, 2000, 8
local SIZES = { 2, 3, 1, 2, 1, 0, 4 }

local function letters_of(term) return (term:gsub("%.%.%.", "", 1)) end

---A label for each axis of this rank, or nil. Those of "..." are -1, -2, ... from the last.
local function labels_of(term, rank)
  local labels, spare = {}, rank - #letters_of(term)
  local marked, ellipses = term:gsub("%.%.%.", "?", 1)
  if letters_of(term):find "%A" or spare < 0 or (spare > 0 and ellipses == 0) then return nil end
  for letter in marked:gmatch "." do
    for i = letter == "?" and spare or 1, 1, -1 do
      labels[#labels + 1] = letter == "?" and -i or letter
    end
  end
  return labels
end

local function make_operand(term, sizes, choose)
  local rank = #letters_of(term) + (term:find "%.%.%." and choose:below(4) or 0)
  local shape, values, count = {}, {}, 1
  for axis, label in ipairs(labels_of(term, math.min(rank, MOST_AXES)) or {}) do
    sizes[label] = sizes[label] or choose:pick(SIZES)
    shape[axis] = choose:one_in(16) and choose:pick(SIZES) or sizes[label]
    if count * shape[axis] > 256 then shape[axis] = 1 end
    count = count * shape[axis]
  end
  for i = 1, count do
    values[i] = (i * i + choose.place) % 5 - 2
  end
  return { term = term, shape = shape, values = values }
end

---Each label's size and how often it appears, and the most axes that a "..." stands for; or nil.
local function measure(operands)
  local sizes, uses, unnamed = {}, {}, 0
  for _, operand in ipairs(operands) do
    local own = {}
    operand.labels = labels_of(operand.term, #operand.shape)
    if not operand.labels then return nil end
    for axis, label in ipairs(operand.labels) do
      local size, known = operand.shape[axis], sizes[label] or 1
      if size ~= (own[label] or size) or (size ~= known and size ~= 1 and known ~= 1) then
        return nil
      end
      own[label], sizes[label] = size, size == 1 and known or size
      uses[label] = (uses[label] or 0) + 1
    end
    unnamed = math.max(unnamed, #operand.shape - #letters_of(operand.term))
  end
  return sizes, uses, unnamed
end

local function output_labels(term, uses, unnamed)
  if not term then
    local once = {}
    for label, count in pairs(uses) do
      if count == 1 and type(label) == "string" then once[#once + 1] = label end
    end
    table.sort(once)
    term = "..." .. table.concat(once)
  end
  local labels, seen = labels_of(term, #letters_of(term) + unnamed), {}
  for _, label in ipairs(labels or {}) do
    if seen[label] or not uses[label] then return nil end
    seen[label] = true
  end
  return labels and #labels <= MOST_AXES and labels or nil
end

local function place_in(array, at)
  local place = 0
  for axis, size in ipairs(array.shape) do
    place = place * size + at[array.labels[axis]] % size
  end
  return place + 1
end

---The result as an operand is held; with no values if they would take too long.
local function reference(operands, output)
  local sizes, uses, unnamed = measure(operands)
  local result = { labels = sizes and output_labels(output, uses, unnamed), shape = {} }
  if not result.labels then return nil end
  local products, count = 1.0, 1
  for _, size in pairs(sizes) do
    products = products * size
  end
  for axis, label in ipairs(result.labels) do
    result.shape[axis], count = sizes[label], count * sizes[label]
  end
  if math.max(products, count) > MOST_PRODUCTS then return result end
  result.values = {}
  for i = 1, count do
    result.values[i] = 0
  end
  for number = 0, math.tointeger(products) - 1 do
    local at, rest, product = {}, number, 1
    for label, size in pairs(sizes) do
      at[label], rest = rest % size, rest // size
    end
    for _, operand in ipairs(operands) do
      product = product * operand.values[place_in(operand, at)]
    end
    result.values[place_in(result, at)] = result.values[place_in(result, at)] + product
  end
  return result
end

return function(input)
  local spec, rest = input:match "^([^\0]*)\0?(.*)$"
  local choose, compact = choices(rest), spec:gsub("%s", "")
  local arrow = compact:find("->", 1, true)
  local operands, arrays, sizes = {}, {}, {}
  local dtype = choose:pick { "int64", "float64", "int32" }
  for term in (compact:sub(1, arrow and arrow - 1 or -1) .. ","):gmatch "([^,]*)," do
    if #operands == MOST_OPERANDS then return end
    local operand = make_operand(term, sizes, choose)
    operands[#operands + 1] = operand
    arrays[#operands] = np.array(operand.values, { dtype = dtype }):reshape(operand.shape)
  end
  local want = reference(operands, arrow and compact:sub(arrow + 2))
  local ok, got = pcall(np.einsum, spec, table.unpack(arrays))
  if not ok then
    errors.check(got, spec .. compact)
    -- A product on the way may need more axes than an array can have.
    assert(not want or got:find "the limit is", got)
    return
  end
  assert(want, "a spec that means nothing was accepted")
  assert(table.concat(got.shape, " ") == table.concat(want.shape, " "), "the shape is wrong")
  assert(not want.values or np.array_equal(got:flatten(), want.values), "the values are wrong")
end
