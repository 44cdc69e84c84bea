-- Trains a network to read handwritten digits, and exports it as a file that needs no script.
--
--   python3 digits/fetch.py digits.csv
--   neap digits.lua digits.csv [epochs]
--   neap run digits.nbc held_out.npy
--
-- It writes those last two files in the current folder. digits/fetch.py credits the images.

local np = require "neap"
package.path = arg[0]:match "^(.-)[^/]*$" .. "?.lua;" .. package.path
local network = require "digits.network"

local BATCH = 64
local path = arg[1] or error("usage: neap digits.lua digits.csv [epochs]", 0)
local epochs = assert(math.tointeger(tonumber(arg[2] or 15)), "epochs must be an integer")

local rows = np.loadcsv(path, { dtype = "float32" })
assert(rows.shape[2] == 65 and #rows >= 2 * BATCH, "expected many rows of 64 pixels and a digit")
local images = rows[{ {}, { 1, 64 } }]:reshape { -1, 8, 8 }
local digits = rows[{ {}, 65 }]:astype "int32"

-- Every fifth image is held out.
local is_held = (np.range(1, #rows) % 5):eq(0)
local training, held_images, held_digits = np.nonzero(~is_held), images[is_held], digits[is_held]

np.random.seed(1)
local state, losses = network.start(network.random_weights()), {}
for _ in np.progress(epochs) do
  local order = np.eval(training[np.random.permutation(#training)])
  for first = 1, #order - BATCH + 1, BATCH do
    local batch = order:dynamic_slice(first, BATCH)
    state, losses[#losses + 1] = network.step(state, images[batch], digits[batch])
  end
end
print "The loss at each step:"
np.show(np.stack(losses))

local function classify(pixels) return network.logits(state.weights, pixels):argmax(2) - 1 end
local right = classify(held_images):eq(held_digits):sum():item()
print(("Right on %d of %d held-out images: %.1f%%"):format(right, #held_digits,
  100 * right / #held_digits))

np.export("digits.nbc", classify, np.spec({ "n", 8, 8 }, "float32"))
np.save("held_out.npy", held_images)
print "To classify them again: neap run digits.nbc held_out.npy"
