-- np.show: line plots and heat maps in text. Large arrays are reduced where they live, so only what
-- fits on the screen is read.

---@type table, neap.Core
local np, core = ...

local WIDEST, PLOT_ROWS = 100, 12

---Splits 1..length into `count` runs, which repeat elements if there are too few.
---@param length integer
---@param count integer
---@param overlap integer how many of the next run's elements each also takes
---@param device string
---@return neap.Array indices a row for each run, filled out with its last
---@return neap.Array is_own false for that filling
local function runs(length, count, overlap, device)
  local run = np.arange(count, { device = device }):reshape { count, 1 }
  local first = run * length // count + 1
  local last = np.clip((run + 1) * length // count + overlap, first, length)
  local indices = first + np.arange((length + count - 1) // count + overlap, { device = device })
  return np.minimum(indices, last), indices:le(last)
end

---@param rows number[][]
---@return number least of those that are not NaN
---@return number greatest
local function bounds(rows)
  local least, greatest = math.huge, -math.huge
  for _, row in ipairs(rows) do
    for _, value in ipairs(row) do
      if value < least then least = value end
      if value > greatest then greatest = value end
    end
  end
  if least > greatest then core.fail "there is no finite value to show" end
  return least, greatest
end

---Where a value lies between the bounds, from 0 to 1. Halving keeps the differences finite.
---@return number
local function fraction(value, least, greatest)
  local range = greatest / 2 - least / 2
  return range > 0 and (value / 2 - least / 2) / range or 0.5
end

---Two numbers, with enough digits to differ.
---@return string, string
local function labels(least, greatest)
  for digits = 4, 17 do
    local format = "%." .. digits .. "g"
    local low, high = format:format(least), format:format(greatest)
    if low ~= high or least == greatest then return low, high end
  end
  return tostring(least), tostring(greatest)
end

-- Line plots

local BRAILLE = { { 0x01, 0x02, 0x04, 0x40 }, { 0x08, 0x10, 0x20, 0x80 } } -- bits by column and row

---For each of `count` columns, the least and greatest height of a line through a few points.
---@param values number[]
---@param count integer
---@return number[][]
local function interpolated(values, count)
  local function height(place)
    place = math.min(math.max(place, 1), #values)
    local i = math.floor(place)
    if i == place then return values[i] end
    return values[i] * (i + 1 - place) + values[i + 1] * (place - i)
  end
  local lows, highs, step = {}, {}, (#values - 1) / (count - 1)
  for x = 1, count do
    local from, to = 1 + (x - 1.5) * step, 1 + (x - 0.5) * step
    lows[x], highs[x] = np.nan, np.nan
    for _, y in ipairs { height(from), height(math.max(from, math.floor(to))), height(to) } do
      if y < lows[x] or lows[x] ~= lows[x] then lows[x] = y end
      if y > highs[x] or highs[x] ~= highs[x] then highs[x] = y end
    end
  end
  return { lows, highs }
end

---@param a neap.Array
---@param screen neap.Terminal
---@return string[]
local function line_plot(a, screen)
  local across, down = screen.has_unicode and 2 or 1, screen.has_unicode and 4 or 1
  local width = math.max(8, math.min(screen.columns, WIDEST) - 14)
  local spans
  if #a <= width * across then
    spans = interpolated(a:totable(), width * across)
  else -- the extremes of each column, so that no spike is lost
    local columns = a[runs(#a, width * across, 1, a.device)]
    spans = np.stack({ columns:nanmin(2), columns:nanmax(2) }):totable()
  end
  local least, greatest = bounds(spans)
  local function dot(value) -- counted from the top
    return math.floor((1 - fraction(value, least, greatest)) * (PLOT_ROWS * down - 1) + 0.5)
  end
  local cells = {}
  for x, low in ipairs(spans[1]) do
    for y = low == low and dot(spans[2][x]) or 1, low == low and dot(low) or 0 do
      local cell = y // down * width + (x - 1) // across
      cells[cell] = (cells[cell] or 0) | BRAILLE[(x - 1) % across + 1][y % down + 1]
    end
  end
  local low, high = labels(least, greatest)
  local margin, lines = math.max(#low, #high), {}
  for row = 1, PLOT_ROWS do
    local label = row == 1 and high or row == PLOT_ROWS and low or ""
    local line = { (" "):rep(margin - #label), label, screen.has_unicode and " │" or " |" }
    for cell = (row - 1) * width, row * width - 1 do
      local bits = cells[cell]
      line[#line + 1] = not bits and " " or screen.has_unicode and utf8.char(0x2800 + bits) or "*"
    end
    lines[row] = table.concat(line):gsub(" +$", "")
  end
  local axis = screen.has_unicode and " └" .. ("─"):rep(width) or " +" .. ("-"):rep(width)
  table.insert(lines, (" "):rep(margin) .. axis)
  table.insert(lines, (" "):rep(margin + 2) .. "1" .. (" "):rep(width - 1 - #tostring(#a)) .. #a)
  return lines
end

-- Heat maps

-- Of a terminal's 256 colours, some that grow steadily lighter, from violet by green to yellow.
local COLOURS = { 53, 54, 60, 61, 25, 31, 30, 36, 35, 71, 77, 113, 149, 184, 220, 226 }
local SHADES = { ".", ":", "-", "=", "+", "*", "#", "%", "@" }

---The mean of each cell of a grid over the matrix.
---@return number[][]
local function cell_means(a, height, width)
  local rows, own_rows = runs(a.shape[1], height, 0, a.device)
  local columns, own_columns = runs(a.shape[2], width, 0, a.device)
  local upright = { height, -1, 1, 1 }
  local cells = a[{ rows:reshape(upright), columns }]
  cells = np.where(own_rows:reshape(upright) & own_columns, cells, np.nan)
  return cells:nanmean({ 2, 4 }):totable()
end

---@param a neap.Array
---@param screen neap.Terminal
---@return string[]
local function heat_map(a, screen)
  local rows, columns = a.shape[1], a.shape[2]
  local halves = screen.has_colour and screen.has_unicode -- two square cells to a character
  local most_width = math.max(8, math.min(screen.columns, WIDEST) - 2)
  local most_height = 2 * math.max(4, screen.rows - 4)
  local scale = math.min(most_width / columns, most_height / rows, 4)
  if scale >= 2 then scale = scale // 2 * 2 end
  local width = math.max(math.ceil(columns * scale), math.min(columns, 16))
  local height = math.max(math.ceil(rows * scale / 2), math.min(rows, 4))
  local cells = cell_means(a, halves and 2 * height or height, math.min(width, most_width))
  local least, greatest = bounds(cells)
  local palette = screen.has_colour and COLOURS or SHADES
  local function pick(value)
    if value ~= value then return nil end
    return palette[math.min(#palette, 1 + math.floor(fraction(value, least, greatest) * #palette))]
  end
  local function paint(upper, lower)
    if not screen.has_colour then return upper or " " end
    if upper == lower then return upper and ("\27[48;5;%dm "):format(upper) or "\27[0m " end
    if upper and lower then return ("\27[38;5;%d;48;5;%dm▀"):format(upper, lower) end
    return ("\27[0;38;5;%dm%s"):format(upper or lower, upper and "▀" or "▄")
  end
  local lines, reset = {}, screen.has_colour and "\27[0m" or ""
  for row = 1, height do
    local upper, lower = cells[halves and 2 * row - 1 or row], cells[halves and 2 * row or row]
    local line = {}
    for x = 1, #upper do
      line[x] = paint(pick(upper[x]), pick(lower[x]))
    end
    lines[row] = table.concat(line) .. reset
  end
  local key, low, high = {}, labels(least, greatest)
  for i, entry in ipairs(palette) do
    key[i] = paint(entry, entry)
  end
  table.insert(lines, ("%s %s%s %s  %s"):format(low, table.concat(key), reset, high,
    core.list_text(a.shape)))
  return lines
end

---@param a neap.Value
local function show(a)
  a = core.array(core.numeric(a, "the array"))
  if a.ndim ~= 1 and a.ndim ~= 2 or a.size == 0 then
    core.fail("needs a vector or a matrix that is not empty, got shape %s", core.list_text(a.shape))
  end
  a = np.astype(a, "float64")
  local draw = a.ndim == 1 and line_plot or heat_map
  print(table.concat(draw(np.where(np.isfinite(a), a, np.nan), core.terminal(false)), "\n"))
end
core.method("show", 1, show)
