-- Times the examples' networks in Neap; network_peer.py is its twin.
-- Usage: neap networks.lua NAME FOLDER
-- Prints each step's seconds, and saves results to check, in FOLDER/neap.npz.
local np = require "neap"
local here, name, folder = arg[0]:match "^(.-)[^/]*$", arg[1], arg[2]
package.path = here .. "../examples/?.lua;" .. package.path
local measure = dofile(here .. "measure.lua")
local inputs = np.load(folder .. "/inputs.npz", { nested = true })

---@type table<string, fun(): number[], table<string, neap.Array>>
local rows = {}

---@param step fun(i: integer)
---@return number[]
local function time_steps(step)
  local times = {}
  for i = 1, inputs.steps:item() do
    local start = np.clock()
    step(i)
    times[i] = np.clock() - start
  end
  return times
end

---@return gpt2.Model
local function load_gpt2() return require("gpt2.model").load(folder) end

function rows.gpt2_prompt()
  local model, prompt = load_gpt2(), (inputs.prompt + 1):totable()
  local function read()
    return np.eval(model:logits(model:advance(model:new_cache(#prompt), prompt)[-1]))
  end
  return time_steps(read), { logits = read() }
end

function rows.gpt2_decode()
  local model, prompt = load_gpt2(), (inputs.prompt + 1):totable()
  local cache, warm_up = model:new_cache(#prompt + inputs.steps:item()), inputs.warm_up:item()
  local tokens = { [0] = model:logits(model:advance(cache, prompt)[-1]):argmax():item() }
  local times = time_steps(function(i)
    if i == warm_up + 1 then np.reset_stats() end
    tokens[i] = model:logits(model:advance(cache, { tokens[i - 1] })[-1]):argmax():item()
  end)
  local compiles = np.array(np.stats().compiles)
  -- What the memory gives a plain sum of as many bytes.
  local bytes = np.eval(np.ones(inputs.bytes:item() // 4, { dtype = "float32" }))
  local _, reading = measure(function() bytes:sum():item() end)
  tokens[0] = nil
  return times, { tokens = np.array(tokens) - 1, compiles = compiles, reading = np.array(reading) }
end

function rows.digits_step()
  local network, losses = require "digits.network", {}
  local state = network.start(inputs.weights)
  local times = time_steps(function(i)
    local loss
    state, loss = network.step(state, inputs.images, inputs.digits)
    losses[i] = np.eval(loss, state):item()
  end)
  return times, { losses = np.array(losses)[{ { 1, 8 } }] }
end

local times, results = rows[name]()
np.save(folder .. "/neap.npz", results)
print(table.concat(times, " "))
