-- Continues a prompt with GPT-2.
--
--   neap gpt2.lua FOLDER [prompt] [tokens] [temperature]
--
-- FOLDER holds config.json, model.safetensors, vocab.json and merges.txt, as Hugging Face publishes
-- them. At the default temperature, 0, each token is the likeliest one.
--
--   hf download distilbert/distilgpt2 --local-dir FOLDER \
--     config.json model.safetensors vocab.json merges.txt

local np = require "neap"
package.path = arg[0]:match "^(.-)[^/]*$" .. "?.lua;" .. package.path
local Model, Tokeniser = require "gpt2.model", require "gpt2.tokeniser"

local folder = arg[1] or error("usage: neap gpt2.lua FOLDER [prompt] [tokens] [temperature]", 0)
local prompt = arg[2] or "The best way to learn a language is"
local count = math.tointeger(tonumber(arg[3] or 50))
local temperature = tonumber(arg[4] or 0)
assert(count and count >= 1, "tokens must be a positive integer")
assert(temperature and temperature >= 0, "temperature must be a number, and not negative")

local model, tokeniser = Model.load(folder), Tokeniser.load(folder)
local tokens = prompt == "" and { tokeniser.ending } or tokeniser:encode(prompt)
local cache = model:new_cache(#tokens + count - 1)

io.write(prompt):flush()
local input, times = tokens, { [0] = np.clock() }
for i = 1, count do
  local logits = model:logits(model:advance(cache, input)[-1])
  local choice = temperature == 0 and logits:argmax() or np.random.categorical(logits / temperature)
  local token = choice:item()
  input, times[i] = { token }, np.clock()
  if token == tokeniser.ending then break end
  io.write(tokeniser:decode(input)):flush()
end

io.write("\n"):flush()
io.stderr:write(("%d tokens of prompt in %.0f ms"):format(#tokens, 1e3 * (times[1] - times[0])))
if #times > 1 then
  io.stderr:write((", then %.1f tokens a second"):format((#times - 1) / (times[#times] - times[1])))
end
io.stderr:write "\n"
