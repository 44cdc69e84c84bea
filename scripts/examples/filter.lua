-- Runs tones through a second-order low-pass filter, and measures how much of each is left. Each
-- sample depends on the last, so the filter is a scan, with one channel for each tone.
--
--   neap filter.lua [cutoff in hertz]

local np = require "neap"

local RATE = 48000
local cutoff = assert(tonumber(arg[1] or 1000), "the cutoff must be a number")

-- Butterworth's coefficients, by the bilinear transform.
local k = math.tan(math.pi * cutoff / RATE)
local scale = 1 / (1 + math.sqrt(2) * k + k * k)
local b0 = k * k * scale
local a1, a2 = 2 * (k * k - 1) * scale, (1 - math.sqrt(2) * k + k * k) * scale

local function low_pass(samples)
  local silence = samples[1]:zeros_like()
  local _, filtered = np.scan(function(state, x)
    local y = b0 * x + state[1]
    return { 2 * b0 * x - a1 * y + state[2], b0 * x - a2 * y }, y
  end, { silence, silence }, samples)
  return filtered
end

local hertz = np.array { 100, 250, 500, 1000, 2000, 4000, 8000, 16000 }
local seconds = np.arange(2 * RATE) / RATE
local tones = np.sin(2 * np.pi * seconds:expand_dims(2) * hertz)

-- The second second, by when the filter has settled.
local settled = low_pass(tones)[{ { RATE + 1 } }]
local gain = np.sqrt(2 * np.square(settled):mean(1))
local theory = 1 / np.sqrt(1 + (np.tan(np.pi * hertz / RATE) / k) ^ 4)

print("   hertz   measured     theory")
for _, row in ipairs(np.stack({ hertz, gain, theory }, 2):totable()) do
  print(("%8d %10.5f %10.5f"):format(table.unpack(row)))
end
