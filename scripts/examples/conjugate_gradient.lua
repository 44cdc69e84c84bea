-- Solves -u'' = f on the unit interval by conjugate gradients. The whole solver is one program: its
-- loop runs in the VM, and decides for itself when to stop.
--
--   neap conjugate_gradient.lua [points]

local np = require "neap"

local count = assert(tonumber(arg[1] or 999), "points must be a number")
local spacing = 1 / (count + 1)

-- The matrix is never stored: this multiplies by it, with u = 0 at both ends.
local function laplacian(u)
  local padded = np.pad(u, 1)
  return (2 * u - padded[{ { 1, -3 } }] - padded[{ { 3, -1 } }]) / spacing ^ 2
end

local solve = np.compile(function(f, tolerance)
  local squares = f:dot(f)
  local last = np.while_loop(function(s)
    return s.squares:gt(tolerance ^ 2 * squares) & s.steps:lt(10 * count)
  end, function(s)
    local product = laplacian(s.direction)
    local length = s.squares / s.direction:dot(product)
    local residual = s.residual - length * product
    local next_squares = residual:dot(residual)
    return {
      u = s.u + length * s.direction,
      residual = residual,
      direction = residual + next_squares / s.squares * s.direction,
      squares = next_squares,
      steps = s.steps + 1,
    }
  end, { u = f:zeros_like(), residual = f, direction = f, squares = squares, steps = 0 })
  return last.u, last.steps
end)

local x = np.range(1, count) * spacing
local exact = x * (1 - x) * np.exp(x)
local u, steps = solve(x * (x + 3) * np.exp(x), 1e-10)

print("       x      found      exact")
for tenth = 1, 9 do
  local i = math.max(tenth * (count + 1) // 10, 1)
  print(("%8.3f %10.6f %10.6f"):format(x[i]:item(), u[i]:item(), exact[i]:item()))
end
local worst = np.abs(u - exact):max()
print(("\n%d steps; the largest error is %.1e"):format(steps:item(), worst:item()))
