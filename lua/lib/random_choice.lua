-- np.random's draws from a finite set: permutations, samples and categories.

---@type table, neap.Core
local np, core = ...

local SPARSE, SPARE_TRIES = 8, 100 -- see `distinct_indices`

---The set to draw from: the indices 1 to n, or the elements along an array's first axis.
---@param value any
---@return integer count
---@return fun(indices: neap.Array): neap.Array chosen
local function population(value)
  local set = core.numeric(value, "the first argument")
  if type(set) == "number" then return core.size(set, "n"), np.copy end
  if set.ndim == 0 then core.fail("an array of rank 0 has no axis to draw from") end
  return #set, function(indices) return np.copy(set[indices]) end
end

---Indices from 1 to `count` that are drawn independently, each as likely as any other.
---@param key neap.RandomKey
---@param count integer
---@param shape integer[]
---@return neap.Array
local function even_indices(key, count, shape)
  return np.astype(core.random_offsets(key, shape, count - 1), "int64") + 1
end

---The indices 1 to `count` in a random order.
---@param key neap.RandomKey
---@param count integer
---@return neap.Array
local function shuffled_indices(key, count)
  return np.argsort(core.random_words(key, 1, { count }))
end

---The indices 1 to n, or an array's first axis, in a random order.
---@param key neap.RandomKey
---@param set neap.Value
---@param options? {device: string?}
---@return neap.Array
local function permutation(key, set, options)
  local count, chosen = population(set)
  options = core.options(options, { "device" })
  return core.place(chosen(shuffled_indices(key, count)), options.device)
end
core.distribution("permutation", 2, permutation)

---The share of each row's weight that lies at or before each element. The last is exactly 1.
---@param weights neap.Array float64
---@return neap.Array shares
---@return neap.Array is_valid for each row
local function cumulative_shares(weights)
  local sums = np.cumsum(weights, -1)
  local total = sums[{ "...", -1 }]
  return sums / np.expand_dims(total, -1), np.gt(total, 0) & np.isfinite(total)
end

---Indices that are drawn independently, each in proportion to its weight.
---@param key neap.RandomKey
---@param weights neap.Array float64
---@param shape integer[]
---@return neap.Array
local function weighted_indices(key, weights, shape)
  local shares, is_valid = cumulative_shares(weights)
  local unit = core.unit_interval(core.random_words(key, 1, shape), "float64")
  is_valid = is_valid & np.all(np.ge(weights, 0))
  return core.require(np.searchsorted(shares, unit, "right"), is_valid, "probability")
end

---`size` distinct indices from 1 to `count`, each as likely as any other.
---@param key neap.RandomKey
---@param count integer
---@param size integer
---@return neap.Array
local function distinct_indices(key, count, size)
  local tries = 2 * size + SPARE_TRIES
  if count // SPARSE < tries then return shuffled_indices(key, count)[{ { 1, size } }] end
  -- The first draws that are no repeats. There are too few with a chance below 2^-200.
  local draws = even_indices(key, count, { tries })
  local order = np.argsort(draws)
  local is_repeat = np.eq(np.diff(draws[order], { prepend = 0 }), 0)
  return draws[np.sort(order + is_repeat * tries)[{ { 1, size } }]]
end

---`size` distinct indices. Each index waits an exponential time at the rate of its weight, and the
---earliest win (Efraimidis and Spirakis, 2006).
---@param key neap.RandomKey
---@param weights neap.Array float64
---@param size integer
---@return neap.Array
local function distinct_weighted_indices(key, weights, size)
  local wait = -np.log(core.unit_interval(core.random_words(key, 1, { #weights }), "float64"))
  local _, indices = np.topk(np.log(weights) - np.log(wait), size)
  indices = core.require(indices, np.all(np.ge(weights, 0) & np.isfinite(weights)), "probability")
  return core.require(indices, np.ge(np.count_nonzero(weights), size), "sample")
end

---A sample of the indices 1 to n, or of an array's first axis.
---@param key neap.RandomKey
---@param set neap.Value
---@param shape neap.Shape
---@param options? {p: neap.Value?, replace: boolean?, device: string?}
---@return neap.Array
local function choice(key, set, shape, options)
  local count, chosen = population(set)
  shape = core.draw_shape(shape)
  local size = np.zeros(shape).size
  options = core.options(options, { "p", "replace", "device" })
  local replace, weights = core.flag(options.replace, "replace", true), options.p
  if weights ~= nil then weights = np.astype(core.vector(weights, "p", count), "float64") end
  replace = replace and count > 0 -- nothing can be drawn from nothing either way
  if size > count and not replace then core.fail("cannot choose %d of %d", size, count) end
  local indices
  if replace then
    indices = weights and weighted_indices(key, weights, shape) or even_indices(key, count, shape)
  elseif weights then
    indices = np.reshape(distinct_weighted_indices(key, weights, size), shape)
  else
    indices = np.reshape(distinct_indices(key, count, size), shape)
  end
  return core.place(chosen(indices), options.device)
end
core.distribution("choice", 3, choice)

---An index along the last axis, drawn with the probabilities that softmax would give.
---@param key neap.RandomKey
---@param logits neap.Value
---@return neap.Array
local function categorical(key, logits)
  logits = core.array(logits)
  local shape = logits.shape
  if (shape[#shape] or 0) == 0 then
    core.fail("logits of shape %s have no category to choose", core.list_text(shape))
  end
  local x = np.astype(logits, core.working_dtype(core.result_type(logits, 1.0)))
  local weights = np.exp(x - np.max(x, -1, { keepdims = true }))
  local shares, is_valid = cumulative_shares(np.astype(weights, "float64"))
  shape[#shape] = 1
  local unit = core.unit_interval(core.random_words(key, 1, shape), "float64")
  return core.require(np.sum(np.le(shares, unit), -1) + 1, is_valid, "probability")
end
core.distribution("categorical", 1, categorical)
