-- Seeded random nests of cond, while_loop and scan, against the same work under Lua's own control.
local t = ...
local np = require "neap"

local SEEDS = os.getenv "NEAP_TEST_ALL" == "1" and 400 or np.device() == "cpu" and 40 or 2
local LARGE = 600 -- elements: enough for a buffer to be reused, and not to be pinned

local plain = {}
function plain.cond(holds, yes, no) return (holds:item() and yes or no)() end
function plain.while_loop(test, body, i, state)
  while test(np.array(i)):item() do
    i, state = body(np.array(i), state)
  end
  return i, state
end
function plain.scan(fn, state, xs)
  local ys = {}
  for i = 1, #xs do
    state, ys[i] = fn(state, xs[i])
  end
  return state, np.stack(ys)
end

---Each takes two arrays, and keeps the shape of the first.
local OPS = {
  function(a, b) return a * 0.5 + b:mean() end,
  function(a, b) return np.abs(a - b:max()) / 3 end,
  function(a, b) return a.size == b.size and b.ndim == 1 and b or a end,
  function(a, b) return (a.size == b.size and np.minimum(a, b) or a):flip() end,
  function(a, b) return b:min():broadcast_to(a.shape) end,
  function(a) return a end,
  function(a, b) return b.size == 1 and a * 0.25 + b or a * 0.75 end,
}

---A function from a list of arrays to one of the same shapes. It may use any array that it `sees`.
local function block(depth)
  local kind = depth == 0 and 0 or math.random(0, 4)
  if kind == 0 then
    local picks = {}
    for i = 1, 8 do
      picks[i] = math.random(1000)
    end
    return function(_, state, sees)
      local all, result = table.move(sees, 1, #sees, 5, { table.unpack(state) }), {}
      for i, a in ipairs(state) do
        result[i] = OPS[picks[i] % #OPS + 1](a, all[picks[i + 4] % #all + 1])
      end
      return result
    end
  end
  local one, other, which = block(depth - 1), block(depth - 1), math.random(4)
  local steps = depth == 1 and math.random(3) == 1 and 20 or math.random(0, 2)
  return function(flow, state, sees)
    local seen = { state[which], table.unpack(sees) }
    if kind == 1 then return other(flow, one(flow, state, sees), seen) end
    if kind == 2 then
      return flow.cond(state[which]:mean():gt(0.4), function() return one(flow, state, sees) end,
        function() return other(flow, state, seen) end)
    end
    if kind == 3 then
      return select(2, flow.while_loop(function(i) return i:lt(steps) end,
        function(i, s) return i + 1, one(flow, s, seen) end, 0, state))
    end
    local function step(s, x) return one(flow, s, { x, s[1], seen[1] }), s[which] end
    local last, ys = flow.scan(step, state, np.range(0, steps) / 7)
    return other(flow, last, { ys:mean(1), table.unpack(sees) })
  end
end

t.sweep("random control flow gives the bits of Lua's own", function()
  for seed = 1, SEEDS do
    math.randomseed(seed)
    np.random.seed(seed)
    local run, size = block(3), ({ LARGE, 5, 1 })[seed % 3 + 1]
    local state = np.tree_map(function(n) return t.stored(n, "float64") end, { size, size, 1, 1 })
    local before = np.tree_map(np.tobytes, state)
    local want = np.tree_map(np.tobytes, run(plain, state, {}))
    local compiled = np.compile(function(s) return run(np, s, {}) end)
    for _, got in ipairs { run(np, state, {}), compiled(state), compiled(state) } do
      assert(table.concat(np.tree_map(np.tobytes, got)) == table.concat(want), "seed " .. seed)
    end
    assert(table.concat(np.tree_map(np.tobytes, state)) == table.concat(before), "seed " .. seed)
  end
end)

t.test("a long loop of small steps swaps carries, sees its step and meets a bad index", function()
  local steps, table_of = np.device() == "cpu" and 90 or 3, np.range(1, 60) * 2
  local function fibonacci(s, x) return { s[2], s[1] + s[2], x }, s[3] + s[1] end
  local start, xs = { np.array(0), np.array(1), np.array(5) }, np.range(1, steps)
  local last, ys = np.scan(fibonacci, start, xs)
  local want, rows = plain.scan(fibonacci, start, xs)
  t.equal({ np.stack(last):totable(), ys:totable() }, { np.stack(want):totable(), rows:totable() })
  local _, draws = np.scan(function() return nil, np.random.uniform {} end, nil, xs)
  t.equal(np.unique(draws).size, steps)
  local sum = np.scan(function(c, i) return c + table_of[i] end, 0, xs + 61 - steps // 2 - 1)
  t.contains(select(2, pcall(np.item, sum)), "index 61 is out of range")
end)
