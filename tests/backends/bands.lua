-- Chains around a matrix product, which should give in bands what they give a step at a time.
-- For each, prints its name, whether it ran in bands, and the megabytes that it needed.
local np = require "neap"
local last = { axis = -1, keepdims = true }
np.random.seed(1)

local function stored(...) return np.eval(np.random.normal({ ... }, { dtype = "float32" })) end

local function attention(keep, q, k, v, mask)
  local scores = keep(q:matmul(k:swapaxes(-1, -2)))
  if mask then scores = np.where(mask, scores, -np.inf) end
  local e = np.exp(scores - scores:max(last))
  return keep(e / e:sum(last)):matmul(v)
end

local function causal(keep, q, k, v)
  local places = np.range(1, k.shape[k.ndim - 1])
  return attention(keep, q, k, v, places:le(places:expand_dims(2)))
end

local function heads(keep, x)
  local function split(part) return x[{ {}, part }]:swapaxes(1, 2) end
  return attention(keep, split(1), split(2), split(3))
end

local function layers(keep, x, w1, w2) return x + keep(np.tanh(keep(x:matmul(w1)))):matmul(w2) end

local function both(keep, x, w1, w2)
  local hidden = keep(np.maximum(keep(x:matmul(w1)), 0))
  return hidden:matmul(w2), hidden
end

local function nearest(keep, x, w) return (keep(x:matmul(w)) - np.range(1, 600)):min(2) end
local function columns(keep, x, w) return keep(x:matmul(w)):sum(1) end
local function flipped(keep, x, w) return keep(x:matmul(w)):flip(1) * 2 end
local function shifted(keep, x, w) return np.diff(keep(x:matmul(w)), 1) end

local function qkv(...) return stored(...), stored(...), stored(...) end
local x, w1, w2 = stored(2003, 4), stored(4, 600), stored(600, 4)
local cases = {
  { "batch", attention, qkv(15, 300, 4) },
  { "two_axes", attention, qkv(2, 7, 300, 4) },
  { "one_head", causal, qkv(1, 1531, 4) },
  { "long_heads", causal, qkv(2, 1100, 4) },
  { "shared_keys", attention, stored(11, 400, 4), stored(300, 4), stored(300, 4) },
  { "strided", heads, stored(400, 3, 8, 4) },
  { "layers", layers, x, w1, w2 },
  { "both", both, x, w1, w2 },
  { "nearest", nearest, x, w1 },
  { "columns", columns, x, w1 },
  { "flipped", flipped, x, w1 },
  { "shifted", shifted, x, w1 },
}

for _, case in ipairs(cases) do
  local function run(keep) return { case[2](keep, table.unpack(case, 3)) } end
  local want = np.eval(run(np.eval))
  collectgarbage()
  local got, before = run(function(a) return a end), np.stats().bytes
  local plan = np.explain(table.unpack(got))
  np.reset_stats()
  np.eval(got)
  print(case[1], plan:find "bands of rows" ~= nil, (np.stats().peak_bytes - before) / 1e6)
  for i in ipairs(want) do
    assert(np.allclose(got[i], want[i], { rtol = 1e-4, atol = 1e-4 }), case[1])
  end
end
