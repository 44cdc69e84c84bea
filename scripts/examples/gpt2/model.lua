-- GPT-2's network, with a cache of keys and values.

local np = require "neap"
local nn = np.nn

-- Attention sees the cache in whole blocks, so that many steps in a row share one plan.
local BLOCK = 64

---@alias gpt2.Layer {weight: neap.Array, bias: neap.Array}
---@alias gpt2.Cache {length: integer, keys: neap.Array[], values: neap.Array[]}

---@class gpt2.Model
---@field config table<string, number>
---@field tokens neap.Array an embedding for each
---@field positions neap.Array
---@field blocks table<string, gpt2.Layer>[]
---@field last_norm gpt2.Layer
local Model = {}
Model.__index = Model

---The numbers in config.json.
---@param path string
---@return table<string, number>
local function read_config(path)
  local file <close> = assert(io.open(path))
  local config = {}
  for key, number in file:read("a"):gmatch '"([%w_]+)"%s*:%s*([-+.%deE]+)' do
    config[key] = tonumber(number)
  end
  for _, key in ipairs { "n_embd", "n_head", "n_layer", "n_positions", "vocab_size" } do
    if not config[key] then error(("%s has no %s: is it GPT-2's?"):format(path, key), 0) end
  end
  return config
end

---@param folder string
---@return gpt2.Model
function Model.load(folder)
  local config, path = read_config(folder .. "/config.json"), folder .. "/model.safetensors"
  local arrays, width = np.load(path), config.n_embd

  local function weight(name, shape)
    local a = arrays[name] or arrays["transformer." .. name]
    if not a then error(("%s has no %s"):format(path, name), 0) end
    local got, wanted = table.concat(a.shape, ", "), table.concat(shape, ", ")
    if got ~= wanted then
      error(("%s has shape {%s}, but config.json implies {%s}"):format(name, got, wanted), 0)
    end
    return a:astype "float32"
  end
  local function layer(name, shape)
    local bias = weight(name .. ".bias", { shape[#shape] })
    return { weight = weight(name .. ".weight", shape), bias = bias }
  end

  local model = {
    tokens = weight("wte.weight", { config.vocab_size, width }),
    positions = weight("wpe.weight", { config.n_positions, width }),
    last_norm = layer("ln_f", { width }),
    blocks = {},
  }
  for i = 1, config.n_layer do
    local prefix, inner = ("h.%d."):format(i - 1), config.n_inner or (4 * width)
    model.blocks[i] = {
      attention_norm = layer(prefix .. "ln_1", { width }),
      spread = layer(prefix .. "attn.c_attn", { width, 3 * width }),
      merge = layer(prefix .. "attn.c_proj", { width, width }),
      dense_norm = layer(prefix .. "ln_2", { width }),
      widen = layer(prefix .. "mlp.c_fc", { width, inner }),
      narrow = layer(prefix .. "mlp.c_proj", { inner, width }),
    }
  end
  np.eval(model)
  model.config = config
  return setmetatable(model, Model)
end

---An empty cache with room for this many tokens.
---@param room integer
---@return gpt2.Cache
function Model:new_cache(room)
  local config, cache = self.config, { length = 0, keys = {}, values = {} }
  if room > config.n_positions then
    error(("the model sees at most %d tokens, not %d"):format(config.n_positions, room), 0)
  end
  local shape = { config.n_head, room + -room % BLOCK, config.n_embd // config.n_head }
  for i = 1, #self.blocks do
    cache.keys[i] = np.zeros(shape, { dtype = "float32" })
    cache.values[i] = np.zeros(shape, { dtype = "float32" })
  end
  return cache
end

---@param x neap.Array
---@param layer gpt2.Layer
---@return neap.Array
local function linear(x, layer) return x:matmul(layer.weight) + layer.bias end

---@param x neap.Array
---@param layer gpt2.Layer
---@return neap.Array
function Model:norm(x, layer)
  return nn.layer_norm(x, layer.weight, layer.bias, { eps = self.config.layer_norm_epsilon })
end

---Adds tokens to the text that the cache holds, and gives the network's last state for each.
---@param cache gpt2.Cache
---@param tokens integer[] from 1
---@return neap.Array
function Model:advance(cache, tokens)
  local count, first, last = #tokens, cache.length + 1, cache.length + #tokens
  local width = last + -last % BLOCK
  local new, seen = { {}, { first, last } }, { {}, { 1, width } }
  local mask = np.range(1, width):le(np.range(first, last):expand_dims(2))

  local x = self.tokens[np.array(tokens)] + self.positions:dynamic_slice(first, count)
  for i, block in ipairs(self.blocks) do
    local spread = linear(self:norm(x, block.attention_norm), block.spread)
    local heads = spread:reshape({ count, 3, self.config.n_head, -1 }):transpose { 2, 3, 1, 4 }
    local keys, values = cache.keys[i], cache.values[i]
    keys[new], values[new] = heads[2], heads[3]
    local attended = nn.attention(heads[1], keys[seen], values[seen], { mask = mask })
    x = x + linear(attended:swapaxes(1, 2):reshape { count, -1 }, block.merge)

    local wide = linear(self:norm(x, block.dense_norm), block.widen)
    x = x + linear(nn.gelu(wide, { approximate = "tanh" }), block.narrow)
  end
  cache.length = last
  return x
end

---How likely each token is to come next, as logarithms up to a constant.
---@param states neap.Array one row of what `advance` gives, or several
---@return neap.Array
function Model:logits(states) return self:norm(states, self.last_norm):matmul(self.tokens.T) end

return Model
