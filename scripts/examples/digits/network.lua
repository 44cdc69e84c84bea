-- A small convolutional network for images of 8 x 8 pixels, and its training by Adam.

local np = require "neap"
local nn = np.nn

local RATE, MEAN_DECAY, SQUARE_DECAY, EPSILON = 3e-3, 0.9, 0.999, 1e-8

---@alias digits.Weights table<string, {weight: neap.Array, bias: neap.Array}>

---@class digits.State
---@field weights digits.Weights
---@field means digits.Weights a moving average of the gradient
---@field squares digits.Weights and of its square
---@field steps neap.Array

local network = {}

---@return digits.Weights
function network.random_weights()
  local function layer(shape, inputs, outputs)
    return {
      weight = np.random.normal(shape, { std = math.sqrt(2 / inputs), dtype = "float32" }),
      bias = np.zeros(outputs, { dtype = "float32" }),
    }
  end
  return {
    first = layer({ 16, 1, 3, 3 }, 9, 16),
    second = layer({ 32, 16, 3, 3 }, 16 * 9, 32),
    last = layer({ 512, 10 }, 512, 10),
  }
end

---@param weights digits.Weights
---@param images neap.Array of shape {n, 8, 8}, from 0 to 16
---@return neap.Array
function network.logits(weights, images)
  local x = images:expand_dims(2) / 16
  for _, layer in ipairs { weights.first, weights.second } do
    x = nn.relu(nn.conv2d(x, layer.weight, layer.bias, { padding = 1 }))
  end
  return nn.max_pool2d(x, 2):reshape({ -1, 512 }):matmul(weights.last.weight) + weights.last.bias
end

local loss_and_gradient = np.value_and_grad(function(weights, images, digits)
  return nn.cross_entropy(network.logits(weights, images), digits + 1)
end)

---The state in which training starts.
---@param weights digits.Weights
---@return digits.State
function network.start(weights)
  local zeros = np.tree_map(np.zeros_like, weights)
  local steps = np.zeros({}, { dtype = "float32" })
  return np.eval { weights = weights, means = zeros, squares = zeros, steps = steps }
end

---@param decay number
---@return fun(average: neap.Array, value: neap.Array): neap.Array
local function moving_average(decay)
  return function(average, value) return decay * average + (1 - decay) * value end
end

---One step on a batch: the next state, and the loss before it.
---@type fun(state: digits.State, images: neap.Array, digits: neap.Array): digits.State, neap.Array
network.step = np.compile(function(state, images, digits)
  local loss, gradient = loss_and_gradient(state.weights, images, digits)
  local steps = state.steps + 1
  local means = np.tree_map(moving_average(MEAN_DECAY), state.means, gradient)
  local squares =
    np.tree_map(moving_average(SQUARE_DECAY), state.squares, np.tree_map(np.square, gradient))
  -- The averages began at 0, so they are too small by these factors.
  local mean_bias, square_bias = 1 - MEAN_DECAY ^ steps, 1 - SQUARE_DECAY ^ steps
  local weights = np.tree_map(function(weight, mean, square)
    return weight - RATE / mean_bias * mean / (np.sqrt(square / square_bias) + EPSILON)
  end, state.weights, means, squares)
  return { weights = weights, means = means, squares = squares, steps = steps }, loss
end)

return network
