-- Times the examples' networks in Neap; network_peer.py is its twin.
-- Usage: neap networks.lua NAME FOLDER
-- Prints the first call's seconds and the median call's, and saves results in FOLDER/neap.npz.
local np = require "neap"
local here, name, folder = arg[0]:match "^(.-)[^/]*$", arg[1], arg[2]
package.path = here .. "../examples/?.lua;" .. package.path
local measure = dofile(here .. "measure.lua")
local inputs = np.load(folder .. "/inputs.npz", { nested = true })

---@type table<string, fun(): number, number, table<string, neap.Array>>
local rows = {}

---@return gpt2.Model
local function load_gpt2() return require("gpt2.model").load(folder) end

function rows.gpt2_prompt()
  local model, prompt = load_gpt2(), (inputs.prompt + 1):totable()
  local function read()
    return np.eval(model:logits(model:advance(model:new_cache(#prompt), prompt)[-1]))
  end
  local first, median = measure(read)
  return first, median, { logits = read() }
end

function rows.gpt2_decode()
  local model, prompt = load_gpt2(), (inputs.prompt + 1):totable()
  local warm_up, count = inputs.warm_up:item(), inputs.count:item()
  local cache = model:new_cache(#prompt + count)
  local token = model:logits(model:advance(cache, prompt)[-1]):argmax():item()
  local tokens, times = {}, {}
  for i = 1, count do
    if i == warm_up + 1 then np.reset_stats() end
    local start = np.clock()
    token = model:logits(model:advance(cache, { token })[-1]):argmax():item()
    tokens[i], times[i] = token - 1, np.clock() - start
  end
  local compiles, first = np.stats().compiles, times[1]
  table.sort(times)
  -- What the memory gives a plain sum of as many bytes.
  local bytes = np.eval(np.ones(inputs.bytes:item() // 4, { dtype = "float32" }))
  local _, reading = measure(function() bytes:sum():item() end)
  return first, times[count // 2 + 1],
    { tokens = np.array(tokens), compiles = np.array(compiles), reading = np.array(reading) }
end

function rows.digits_step()
  local network, losses = require "digits.network", {}
  local state = network.start(inputs.weights)
  local first, median = measure(function()
    local loss
    state, loss = network.step(state, inputs.images, inputs.digits)
    losses[#losses + 1] = np.eval(loss, state):item()
  end)
  return first, median, { losses = np.array(losses)[{ { 1, 8 } }] }
end

local first, median, results = rows[name]()
np.save(folder .. "/neap.npz", results)
print(first, median)
