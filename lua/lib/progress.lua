-- np.progress: a counting loop with a bar on standard error.

---@type table, neap.Core
local np, core = ...

local REDRAW_SECONDS, LONGEST_BAR = 0.1, 40

-- Only the outermost loop draws. It is held weakly, since an abandoned coroutine closes nothing.
local latest = setmetatable({}, { __mode = "v" })
local Bar = { __close = core.close_bar }

---@param seconds number
---@return string
local function clock_text(seconds)
  local whole = math.floor(math.min(seconds, 359999) + 0.5)
  if whole < 3600 then return ("%d:%02d"):format(whole // 60, whole % 60) end
  return ("%d:%02d:%02d"):format(whole // 3600, whole // 60 % 60, whole % 60)
end

---@param rate number steps a second
---@return string
local function rate_text(rate)
  if rate < 1 then return ("%.1f s each"):format(1 / rate) end
  if rate < 999.5 then return ("%.3g/s"):format(rate) end
  return rate < 999500 and ("%.3gk/s"):format(rate / 1e3) or ("%.3gM/s"):format(rate / 1e6)
end

---@param done integer
---@param count integer
---@param seconds number
---@param is_last boolean
---@return string
local function bar_line(done, count, seconds, is_last)
  local screen = core.terminal(true)
  local figures = (" %d/%d"):format(done, count)
  if done > 0 and seconds > 0 then
    figures = ("%s  %s  %s"):format(figures, rate_text(done / seconds), is_last
      and "in " .. clock_text(seconds) or clock_text(seconds / done * (count - done)) .. " left")
  end
  -- The last column stays empty, or the terminal would start a new line.
  local width = math.min(LONGEST_BAR, screen.columns - 2 * #tostring(count) - 36)
  if width < 4 then return figures:sub(2, screen.columns) end
  local filled = math.floor(width * (done / count))
  local full, empty = screen.has_unicode and "█" or "#", screen.has_unicode and "░" or "-"
  return ("%3d%% %s%s%s"):format(math.floor(100 * (done / count)), full:rep(filled),
    empty:rep(width - filled), figures)
end

---The fourth value of a generic `for` ends the bar's line however the loop is left.
---@param count integer
---@return function next
---@return nil
---@return integer
---@return table? closing
local function progress(count)
  count = core.size(count, "the count")
  if count == 0 or (latest.bar and latest.bar.finish) or not core.terminal(true).is_capable then
    return function(_, i) return i < count and i + 1 or nil end, nil, 0
  end
  local start, drawn, done = np.clock(), -math.huge, 0
  local closing = setmetatable({
    finish = function()
      core.write_status("\r" .. bar_line(done, count, np.clock() - start, true) .. "\27[K\n")
    end,
  }, Bar)
  local function step(_, i)
    local now = np.clock()
    latest.bar, done = closing, i
    if now - drawn >= REDRAW_SECONDS then
      drawn = now
      core.write_status("\r" .. bar_line(done, count, now - start, false) .. "\27[K\r")
    end
    return i < count and i + 1 or nil
  end
  return step, nil, 0, closing
end
core.define("progress", 1, progress)
