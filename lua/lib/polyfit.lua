-- Fitting a polynomial. It is made of sums and products, and not of np.linalg, so that it runs on
-- every device.

---@type table, neap.Core
local np, core = ...

local HIGHEST_DEGREE = 64
local EPS = 2.0 ^ -52

---`a / b`, but 0 where `b` is not `usable`.
---@param a neap.Array
---@param b neap.Array
---@param usable neap.Array
---@return neap.Array
local function quotient(a, b, usable) return np.where(usable, a / np.where(usable, b, 1), 0) end

---Orthonormal rows with the span of these, by Gram and Schmidt. Taking each projection twice makes
---it as stable as reflections are. A row that adds nothing to the span gives zeros.
---@param rows neap.Array
---@return neap.Array
local function orthonormal(rows)
  local found = {}
  for i, row in pairs(rows) do
    local rest = row
    if i > 1 then
      local basis = np.stack(found)
      for _ = 1, 2 do
        rest = rest - np.matmul(np.matmul(basis, rest), basis)
      end
    end
    local length = np.linalg.norm(rest)
    found[i] = quotient(rest, length, np.gt(length, np.linalg.norm(row) * EPS))
  end
  return np.stack(found)
end

---The shortest x for which `r` times x is `sides`, where each row of `r` is independent or zero. A
---step along each orthonormal row meets one more equation, and disturbs no earlier one.
---@param r neap.Array square
---@param sides neap.Array
---@return neap.Array
local function shortest_solution(r, sides)
  local x = np.zeros_like(sides)
  for i, direction in pairs(orthonormal(r)) do
    local slope = np.matmul(r[i], direction)
    local step = quotient(sides[i] - np.matmul(r[i], x), slope, np.ne(slope, 0))
    x = x + np.expand_dims(direction, 2) * step
  end
  return x
end

---@param x neap.Value
---@param y neap.Value
---@param degree integer
---@param options? {w: neap.Value?}
---@return neap.Array
local function polyfit(x, y, degree, options)
  x, y = core.finite_array(core.vector(x, "x")), core.finite_array(y)
  degree, options = core.size(degree, "the degree"), core.options(options, { "w" })
  local count = x.shape[1]
  if count == 0 then core.fail("x is empty, so there is nothing to fit") end
  if y.ndim < 1 or y.ndim > 2 or y.shape[1] ~= count then
    core.fail("y must be a vector or matrix with a row for each of x, got shapes %s and %s",
      core.list_text(x.shape), core.list_text(y.shape))
  end
  if degree > HIGHEST_DEGREE then
    core.fail("the degree must be at most %d, got %d", HIGHEST_DEGREE, degree)
  end
  local weights = options.w == nil and np.ones_like(x)
    or core.finite_array(core.vector(options.w, "w", count))
  local powers = { weights }
  for i = 1, degree do
    powers[i + 1] = powers[i] * x
  end
  local rows = np.stack(powers)
  local lengths = np.linalg.norm(rows, { axis = 2, keepdims = true })
  lengths = np.where(np.gt(lengths, 0), lengths, 1)
  rows = rows / lengths
  local basis = orthonormal(rows)
  local sides = (y.ndim == 1 and np.expand_dims(y, 2) or y) * np.expand_dims(weights, 2)
  local fit = shortest_solution(np.matmul(basis, rows.T), np.matmul(basis, sides)) / lengths
  return np.flip(y.ndim == 1 and fit[{ {}, 1 }] or fit, 1)
end
core.method("polyfit", 4, polyfit)
