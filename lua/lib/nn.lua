-- np.nn: activations, normalisation, the loss and attention. All are composed, so they fuse and
-- differentiate as a user's own code does. Each computes in at least float32, and rounds once.

local np = ...
---@class neap.Core
local core = select(2, ...)

local KEEP = { keepdims = true }
local REDUCTIONS = { "mean", "sum", "none" }
local STEP_ROWS, MOST_STEPS = 128, 8 -- of causal attention

np.nn = {}

---Sets `np.nn[name]`, as `core.define` does.
---@param name string
---@param most integer
---@param fn function
function core.define_nn(name, most, fn)
  np.nn[name] = core.wrap("nn." .. name, most, fn)
end

---The float dtype of a result of these operands, and the one to compute in.
---@param ... neap.Value
---@return neap.Dtype dtype
---@return neap.Dtype working
local function float_result(...)
  local dtype = core.result_type(...)
  return core.float_dtype(core.is_float(dtype) and dtype or "float64")
end

-- Activations

---Defines an elementwise function of floats.
---@param name string
---@param most integer
---@param fn fun(x: neap.Array, ...: any): neap.Array
local function define_activation(name, most, fn)
  core.define_nn(name, most, function(value, ...)
    local x, dtype = core.as_floats(core.array(value))
    return core.weak_like(np.astype(fn(x, ...), dtype), value)
  end)
end

---The exponent is never positive, so neither this nor any derivative of it overflows.
---@param x neap.Array
---@return neap.Array
local function sigmoid(x)
  local is_negative = np.lt(x, 0)
  local e = np.exp(np.where(is_negative, x, -x))
  return np.where(is_negative, e, 1) / (1 + e)
end
define_activation("sigmoid", 1, sigmoid)
define_activation("silu", 1, function(x) return x * sigmoid(x) end)

define_activation("gelu", 2, function(x, ...)
  local form = core.keywords({ "approximate" }, 1, ...).approximate
  if core.one_of(form, "approximate", { "none", "tanh" }) == "none" then
    return 0.5 * x * (1 + np.erf(x * math.sqrt(0.5)))
  end
  -- (1 + tanh(u)) / 2 is sigmoid(2u), which is cheaper and does not cancel.
  return x * sigmoid(x * (math.sqrt(8 / math.pi) + math.sqrt(8 / math.pi) * 0.044715 * (x * x)))
end)

-- `maximum` would share the gradient at 0.
core.define_nn("relu", 1, function(x)
  x = core.array(x)
  return core.weak_like(np.where(np.le(x, 0), core.coerce(0, x.dtype), x), x)
end)

-- Softmax

---The greatest element of each line, which a softmax may take away without changing.
---@param x neap.Array
---@param axis integer
---@return neap.Array
local function peak(x, axis)
  if x.shape[axis] == 0 then return core.coerce(0, x.dtype) end
  return np.stop_gradient(np.max(x, axis, KEEP)) -- which cancels out
end

---@param x neap.Array
---@param axis integer
---@return neap.Array
local function softmax(x, axis)
  local e = np.exp(x - peak(core.never_empty(x, { axis }), axis))
  return e / np.sum(e, axis, KEEP)
end

---@param x neap.Array
---@param axis integer
---@return neap.Array
local function log_softmax(x, axis)
  local shifted = x - peak(core.never_empty(x, { axis }), axis)
  return shifted - np.log(np.sum(np.exp(shifted), axis, KEEP))
end

for name, fn in pairs { softmax = softmax, log_softmax = log_softmax } do
  core.define_nn(name, 3, function(value, ...)
    local x, dtype = core.as_floats(core.with_axes(value, "x", 1))
    local axis = core.keywords({ "axis" }, 1, ...).axis
    return np.astype(fn(x, core.axis(axis == nil and -1 or axis, x.ndim)), dtype)
  end)
end

-- Normalisation

---Reads `x[, weight[, bias]][, {eps=}]`. The weight or bias spans the last axes, which are
---normalised together.
---@param names string[]
---@param value any
---@param ... any
---@return neap.Array x in the dtype to compute in, as are the weight and bias
---@return integer[] axes
---@return {weight: neap.Array?, bias: neap.Array?, eps: number?} given
---@return neap.Dtype dtype of the result
local function normalisation(names, value, ...)
  local x, given = core.with_axes(value, "x", 1), core.keywords(names, #names - 1, ...)
  local dtype, working = float_result(x, given.weight or x, given.bias or x)
  local shape, rank = x.shape, nil
  for i = 1, #names - 1 do
    if given[names[i]] ~= nil then
      local a = core.with_axes(given[names[i]], names[i], 1)
      local fits = a.ndim <= #shape and a.ndim == (rank or a.ndim)
      for axis, size in ipairs(a.shape) do
        fits = fits and not core.sizes_differ(size, shape[#shape - a.ndim + axis])
      end
      if not fits then
        core.fail("%s of shape %s must match the last axes of shape %s%s", names[i],
          core.list_text(a.shape), core.list_text(shape), rank and ", as the weight does" or "")
      end
      given[names[i]], rank = core.widen(a, dtype, working), a.ndim
    end
  end
  if given.eps ~= nil and core.finite(given.eps, "eps") < 0 then
    core.fail("eps must not be negative, got %s", given.eps)
  end
  local axes = { table.unpack(core.every_axis(#shape), #shape + 1 - (rank or 1)) }
  return core.widen(x, dtype, working), axes, given, dtype
end

---@param x neap.Array
---@param axes integer[]
---@param eps number
---@param weight? neap.Array
---@return neap.Array
local function to_unit_size(x, axes, eps, weight)
  local scaled = x * (1 / np.sqrt(np.mean(x * x, axes, KEEP) + eps))
  return weight and scaled * weight or scaled
end

core.define_nn("layer_norm", 4, function(...)
  local x, axes, given, dtype = normalisation({ "weight", "bias", "eps" }, ...)
  local y = to_unit_size(x - np.mean(x, axes, KEEP), axes, given.eps or 1e-5, given.weight)
  return np.astype(given.bias and y + given.bias or y, dtype)
end)

core.define_nn("rms_norm", 3, function(...)
  local x, axes, given, dtype = normalisation({ "weight", "eps" }, ...)
  return np.astype(to_unit_size(x, axes, given.eps or np.finfo(x.dtype).eps, given.weight), dtype)
end)

-- The loss

---Fails unless `labels` has the shape `wanted`.
---@param labels neap.Array
---@param wanted integer[]
---@param logits neap.Array
local function check_labels(labels, wanted, logits)
  local fits = labels.ndim == #wanted
  for axis, size in ipairs(labels.shape) do
    fits = fits and not core.sizes_differ(size, wanted[axis])
  end
  if not fits then
    core.fail("logits of shape %s need %s of shape %s, got %s", core.list_text(logits.shape),
      core.is_float(labels.dtype) and "probabilities" or "labels", core.list_text(wanted),
      core.list_text(labels.shape))
  end
end

---Each label's term of the log-probabilities, and zeros. A comparison fuses, and so does its
---gradient, where a gather's would be an accumulation.
---@param logs neap.Array
---@param labels neap.Array
---@param axis integer
---@return neap.Array
local function labelled_terms(logs, labels, axis)
  local shape = logs.shape
  local classes = core.size(table.remove(shape, axis), "the number of classes")
  check_labels(labels, shape, logs)
  labels = core.require(labels, np.ge(labels, 1) & np.le(labels, classes), "label", classes)
  local places = core.lay_along(core.positions(classes), axis, logs.ndim)
  return np.where(np.eq(np.expand_dims(np.astype(labels, places.dtype), axis), places), logs, 0)
end

core.define_nn("cross_entropy", 3, function(logits, labels, options)
  local reduction = core.options(options, { "reduction" }).reduction
  reduction = core.one_of(reduction, "reduction", REDUCTIONS)
  local x, dtype = core.as_floats(core.with_axes(logits, "logits", 1))
  local axis, targets = math.min(x.ndim, 2), core.array(core.numeric(labels, "labels"))
  local terms = log_softmax(x, axis)
  if targets.ndim == x.ndim and core.is_float(targets.dtype) then
    check_labels(targets, x.shape, x)
    terms = terms * np.astype(targets, x.dtype)
  else
    terms = labelled_terms(terms, core.integers(labels, "labels"), axis)
  end
  local losses = 0 - np.sum(terms, axis)
  return np.astype(reduction == "none" and losses or np[reduction](losses), dtype)
end)

-- Attention

---The scores with the `mask` option applied.
---@param scores neap.Array
---@param value any
---@return neap.Array
local function masked(scores, value)
  local mask, shape = core.array(core.numeric(value, "mask")), scores.shape
  local fits = mask.ndim <= #shape
  for axis, size in ipairs(mask.shape) do
    fits = fits and (size == 1 or not core.sizes_differ(size, shape[#shape - mask.ndim + axis]))
  end
  if not fits then
    core.fail("a mask of shape %s does not broadcast to the scores' shape %s",
      core.list_text(mask.shape), core.list_text(shape))
  end
  if mask.dtype == "bool" then return np.where(mask, scores, -math.huge) end
  if not core.is_float(mask.dtype) then
    core.fail("mask must be bool, or floats to add to the scores, got %s", mask.dtype)
  end
  return scores + np.astype(mask, scores.dtype)
end

---True where a query may see a key, with the last query beside the last key.
---@param scores neap.Array
---@return neap.Array
local function causal_mask(scores)
  local function from_end(axis)
    return np.astype(core.iota(scores.shape[axis]) - core.count(scores, { axis }), "int32")
  end
  return np.le(from_end(scores.ndim), np.expand_dims(from_end(scores.ndim - 1), 2))
end

---As softmax, but a query that may see no key gets zeros.
---@param scores neap.Array
---@return neap.Array
local function attention_weights(scores)
  local shift = peak(scores, scores.ndim)
  local is_blind = np.eq(shift, -math.huge)
  local e = np.exp(scores - np.where(is_blind, 0, shift))
  return e * (1 / np.where(is_blind, 1, np.sum(e, -1, KEEP)))
end

---@param q neap.Array
---@param k neap.Array
---@param v neap.Array
---@param scale neap.Array
---@param is_causal boolean
---@param mask? any
---@return neap.Array
local function attend(q, k, v, scale, is_causal, mask)
  local scores = np.matmul(q, np.swapaxes(k, -1, -2)) * scale
  if mask ~= nil then scores = masked(scores, mask) end
  if is_causal then scores = np.where(causal_mask(scores), scores, -math.huge) end
  return np.matmul(attention_weights(scores), v)
end

---Whether a causal mask would hide enough scores to be worth stepping round.
---@param q neap.Array
---@param k neap.Array
---@return boolean
local function is_large_triangle(q, k)
  local queries, keys = q.shape[q.ndim - 1], k.shape[k.ndim - 1]
  if core.is_free(queries) or core.is_free(keys) then return false end
  return queries >= 2 * STEP_ROWS and queries <= keys and keys <= 2 * queries
end

---Causal attention for a few runs of queries, each with only the keys that its last one sees.
---@param q neap.Array
---@param k neap.Array
---@param v neap.Array
---@param scale neap.Array
---@return neap.Array
local function attend_in_steps(q, k, v, scale)
  local queries, steps = q.shape[q.ndim - 1], {}
  local rows = STEP_ROWS * ((queries - 1) // (STEP_ROWS * MOST_STEPS) + 1)
  for first = 1, queries, rows do
    local last = math.min(first + rows - 1, queries)
    local seen = { "...", { 1, last - queries - 1 }, {} }
    steps[#steps + 1] = attend(q[{ "...", { first, last }, {} }], k[seen], v[seen], scale, true)
  end
  return np.concatenate(steps, -2)
end

core.define_nn("attention", 4, function(q, k, v, options)
  options = core.options(options, { "causal", "mask", "scale" })
  q, k, v = core.with_axes(q, "q", 2), core.with_axes(k, "k", 2), core.with_axes(v, "v", 2)
  if core.sizes_differ(q.shape[q.ndim], k.shape[k.ndim]) then
    core.fail("q of shape %s and k of shape %s must have last axes of one size",
      core.list_text(q.shape), core.list_text(k.shape))
  elseif core.sizes_differ(k.shape[k.ndim - 1], v.shape[v.ndim - 1]) then
    core.fail("k of shape %s and v of shape %s must have as many rows as each other",
      core.list_text(k.shape), core.list_text(v.shape))
  end
  local dtype, working = float_result(q, k, v)
  local function wide(a) return core.widen(a, dtype, working) end
  local scale = core.numeric(options.scale, "scale", 0)
  if options.scale == nil then scale = 1 / np.sqrt(np.maximum(core.count(q, { q.ndim }), 1)) end
  q, k, v, scale = wide(q), wide(k), wide(v), core.coerce(scale, working)
  local is_causal = core.flag(options.causal, "causal", false)
  if is_causal and options.mask == nil and is_large_triangle(q, k) then
    return np.astype(attend_in_steps(q, k, v, scale), dtype)
  end
  return np.astype(attend(q, k, v, scale, is_causal, options.mask), dtype)
end)
