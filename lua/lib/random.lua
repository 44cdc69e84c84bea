-- np.random's streams, and the bits that the distributions in random_*.lua are made from. A draw is
-- a pure function of its key and each element's position, so it is fixed when recorded, fuses like
-- any other elementwise work, and can be computed in any order.

local np = ...
---@class neap.Core
local core = select(2, ...)

---@class neap.Stream
---@field origin integer? the mixed seed, or nil until an unseeded stream is first used
---@field draws integer how many draws have succeeded since then
---@field seeded_in table? the recording that gave it its seed, whose draws from it are constants
---@field made_in integer a scope, as core.scope numbers them
---@field scope integer where it was seeded: each step of a loop around that starts it again
local Generator = { __name = "neap.Generator", __index = {} }

---@alias neap.RandomKey integer|neap.Array a uint64 array, if it depends on a program's seed

local GOLDEN = 0x9e3779b97f4a7c15 -- 2^64 over the golden ratio
local LOW_HALF = 0xffffffff

---Word `n` of the SplitMix64 sequence for `seed`. Nearby arguments give unrelated words.
---@param seed neap.RandomKey
---@param n neap.RandomKey
---@return neap.RandomKey
local function mix(seed, n)
  local word = seed + n * GOLDEN
  word = (word ~ word >> 30) * 0xbf58476d1ce4e5b9
  word = (word ~ word >> 27) * 0x94d049bb133111eb
  return word ~ word >> 31
end

---64 random bits for each element. A draw that needs more asks for a second `word`.
---@param key neap.RandomKey
---@param word integer 1 or 2
---@param shape integer[]
---@return neap.Array
function core.random_words(key, word, shape)
  local count = 1
  for _, size in ipairs(shape) do
    count = count * size
  end
  local counters = np.astype(core.iota(count), "uint64")
  return np.reshape(core.random_bits(mix(key, word), counters), shape)
end

---The shape of a draw.
---@param value any
---@return integer[]
function core.draw_shape(value)
  if value == nil or core.is_options(value) then
    core.fail("the shape is missing: give {} for a single number")
  end
  return core.shape(value)
end

---Multiples of 2^-24 in float32, or of 2^-53 in float64, from 0 up to but not including 1.
---@param words neap.Array
---@param dtype neap.Dtype
---@return neap.Array
function core.unit_interval(words, dtype)
  -- By way of a signed integer, which processors convert faster.
  if dtype == "float32" then return np.astype(np.astype(words >> 40, "int32"), dtype) * 0x1p-24 end
  return np.astype(np.astype(words >> 11, "int64"), dtype) * 0x1p-53
end

---The upper 64 bits of `words * (gap + 1)`, where `gap + 1` may be 2^64.
---@param words neap.Array
---@param gap integer|neap.Array
---@return neap.Array
local function upper_product(words, gap)
  local word_high, word_low = words >> 32, words & LOW_HALF
  local span_high, span_low = gap >> 32, (gap & LOW_HALF) + 1
  local inner = word_high * span_low + (word_low * span_low >> 32)
  local outer = word_low * span_high + (inner & LOW_HALF)
  return word_high * span_high + (inner >> 32) + (outer >> 32)
end

---Integers from 0 to `gap` as uint64: a random binary fraction times `gap + 1`, rounded down.
---@param key neap.RandomKey
---@param shape integer[]
---@param gap integer|neap.Array unsigned
---@return neap.Array
function core.random_offsets(key, shape, gap)
  local words = core.random_words(key, 1, shape)
  local offsets = upper_product(words, gap)
  -- A fraction of 64 bits favours some values by one part in 2^64 / gap. Where that could pass one
  -- in 2^32, the fraction gets 64 more bits, which can only carry 1 into the result.
  if type(gap) == "number" and gap >> 32 == 0 then return offsets end
  local fraction = words * (gap + 1)
  return offsets + np.lt(fraction + upper_product(core.random_words(key, 2, shape), gap), fraction)
end

---Restarts a stream from an integer, or with none from the operating system's entropy.
---@param stream neap.Stream
---@param value? integer
local function seed(stream, value)
  local scope, branch = core.scope()
  if branch > stream.made_in then
    core.fail("a branch of np.cond cannot seed a generator from outside it, as both branches are "
      .. "recorded: make one there with np.random.generator(seed)")
  end
  stream.origin = value ~= nil and mix(core.integer(value, "the seed"), 1) --[[@as integer]] or nil
  stream.draws = 0
  stream.seeded_in = value ~= nil and core.recording() or nil
  stream.scope = value ~= nil and scope or 0
end

---What a stream's next draws follow from: the key of the nth is `mix(position, n)`. While a
---function is compiled this comes from one of its inputs, and in a loop it differs at each step.
---@param stream neap.Stream
---@param recording table? as core.recording gives them
---@param ... neap.Array
---@return neap.RandomKey position
---@return {draws: integer} counter to add the draws to
local function position_of(stream, recording, ...)
  local counter = stream ---@type {draws: integer}
  local start
  if recording and stream.seeded_in ~= recording then
    if not recording[stream] then
      recording[stream] = { stream = stream, seed = core.new_seed(), draws = 0 }
      table.insert(recording, recording[stream])
    end
    counter, start = recording[stream], recording[stream].seed
  else
    stream.origin = stream.origin or core.entropy()
    start = stream.origin
  end
  local position = start + counter.draws * GOLDEN ---@type neap.RandomKey
  for i = 1, select("#", ...) do
    position = mix(~mix(position, 0), np.astype((select(i, ...)), "uint64"))
  end
  return position, counter
end

---A stream of its own, with `seed` and the distributions as methods.
---@param value? integer the seed
---@return neap.Stream
local function generator(value)
  local stream = setmetatable({ made_in = core.scope() }, Generator)
  seed(stream, value)
  return stream
end

np.random = { generator = core.wrap("random.generator", 1, generator) }
local default = generator()

core.seeder(function(draws, stream)
  stream = stream or default
  local position, counter = position_of(stream, core.recording(stream.scope))
  counter.draws = counter.draws + draws
  return position
end)

---Offers `fn` in np.random, on the default stream, and as a method of every generator.
---@param name string
---@param most integer how many arguments follow the stream
---@param fn fun(stream: neap.Stream, ...): neap.Array?
local function offer(name, most, fn)
  np.random[name] = core.wrap("random." .. name, most, function(...) return fn(default, ...) end)
  Generator.__index[name] = core.wrap(name, most + 1, function(stream, ...)
    if getmetatable(stream) ~= Generator then
      core.fail("call a generator's method with a colon, as in generator:%s(...)", name)
    end
    return fn(stream, ...)
  end)
end
offer("seed", 1, seed)

---Offers a distribution, which is a function of a key and at most `most` arguments.
---@param name string
---@param most integer
---@param draw fun(key: neap.RandomKey, ...): neap.Array
function core.distribution(name, most, draw)
  offer(name, most, function(stream, ...)
    local position, counter = position_of(stream, core.recording(stream.scope))
    local result = draw(mix(position, 1), ...)
    counter.draws = counter.draws + 1 -- only now, so that a failed call leaves the stream as it was
    return result
  end)
end
