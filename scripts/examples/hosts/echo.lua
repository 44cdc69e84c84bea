-- A script for audio_filter: an echo, then soft clipping. Edit it while it plays.
local np = require "neap"

local DELAY, FEEDBACK, DRIVE = 12000, 0.4, 1.5

local line = np.zeros(DELAY, { dtype = "float32" })

---@param block neap.Array
---@return neap.Array
function _G.process(block)
  local mixed = block + FEEDBACK * line[{ { 1, #block } }]
  line = np.eval(np.concatenate { line[{ { #block + 1 } }], mixed })
  return np.tanh(DRIVE * mixed)
end
