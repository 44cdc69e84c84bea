-- A session: lines gather into entries, and each entry is Lua or a command.

---@class repl
local repl = ...
local np = repl.np

local CHUNK_NAME = "=stdin"
local GUIDE = [[
An expression shows its value, which becomes _; a final ; hides it. Locals last.

  help(np.sum)    an entry of the reference; help() lists the names
  :time CODE      runs CODE, computes the arrays that it gives or names, and times that
  :explain [EXPR] the plan for EXPR, or for _, without running it
  :transfers      the copies between devices
  :help [NAME]    this, or an entry of the reference
  :quit           leaves, as Ctrl-D does

Tab completes, Ctrl-R searches the history, and Ctrl-C stops a computation or drops an entry.]]

---@param seconds number
---@return string
local function duration_text(seconds)
  if seconds >= 0.9995 then return ("%.2f s"):format(seconds) end
  if seconds >= 0.0009995 then return ("%.3g ms"):format(seconds * 1e3) end
  return ("%.3g us"):format(seconds * 1e6)
end

---@param count integer
---@param noun string
---@return string
local function counted(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

---Recording alone takes no time worth knowing, so this computes what the entry made.
---@param entry repl.Entry
local function time(entry)
  local before, start, finished = np.stats(), np.clock(), false
  local function finish(...)
    local named = {}
    for _, name in ipairs(repl.names_in(entry.statements)) do
      local value = repl.variable(name)
      if name ~= "_G" and name ~= "package" then table.insert(named, value or false) end
    end
    np.eval({ ... }, named)
    local seconds, after = np.clock() - start, np.stats()
    finished = true
    if not entry.is_quiet then repl.show(...) end
    local parts = { duration_text(seconds), counted(after.kernels - before.kernels, "kernel") }
    for _, noun in ipairs { "compile", "transfer" } do
      local count = after[noun .. "s"] - before[noun .. "s"]
      if count > 0 then table.insert(parts, counted(count, noun)) end
    end
    repl.say(table.concat(parts, ", "))
  end
  local body = repl.compile(entry, finish)
  start = np.clock()
  body()
  if not finished then finish() end
end

---@param entry repl.Entry
local function explain(entry)
  local function show(...) repl.say((np.explain(...):gsub("\n$", ""))) end
  if not entry.statements[1] then return show(repl.variable "_") end
  if not entry.shown then error(":explain needs an expression", 0) end
  repl.compile(entry, show)()
end

local function transfers()
  local list = np.transfers()
  if #list == 0 then repl.say "no transfers" end
  for _, copy in ipairs(list) do
    repl.say(("%9s  %-6s -> %-6s  %-5s  %s"):format(repl.bytes_text(copy.bytes), copy.from, copy.to,
      copy.reason, copy.where))
  end
end

---@param topic string
local function help(topic)
  if topic == "" then return repl.say(GUIDE) end
  repl.help(topic)
end

---@type table<string, {run: function, takes_code: boolean?}>
repl.commands = {
  time = { run = time, takes_code = true },
  explain = { run = explain, takes_code = true },
  transfers = { run = transfers },
  help = { run = help },
  quit = { run = function() repl.has_quit = true end },
}

---@param entry repl.Entry
local function evaluate(entry)
  local show = entry.is_quiet and function() end or repl.show
  show(repl.compile(entry, show)())
end

local LUA = { run = evaluate, takes_code = true }

---@param source string
---@return {run: function, takes_code: boolean?}? command nil if it is unknown
---@return string rest
local function split_command(source)
  local name, rest = source:match "^%s*:([%w_]+)(.*)"
  if not name then return LUA, source end
  return repl.commands[name], rest
end

---Whether more lines could make this into an entry.
---@param source string
---@return boolean
function repl.is_incomplete(source)
  local command, rest = split_command(source)
  if not (command and command.takes_code) then return false end
  local _, message = repl.parse(rest, CHUNK_NAME, 1, true)
  return message ~= nil and message:sub(-5) == "<eof>"
end

---@param source string
---@param line integer the number of its first line
function repl.run_entry(source, line)
  local command, rest = split_command(source)
  if not command then
    error(("unknown command '%s'; :help lists the commands"):format(source:match ":[%w_]+"), 0)
  end
  if not command.takes_code then return command.run(rest:match "^%s*(.-)%s*$") end
  local entry, message = repl.parse(rest, CHUNK_NAME, line, true)
  if not entry then error(message, 0) end
  command.run(entry)
end

---Runs the script of `-i`, whose locals last as an entry's do.
---@param source string
---@param path string
---@param ... string
function repl.run_script(source, path, ...)
  source = source:gsub("^\239\187\191", ""):gsub("^#[^\n]*", "") -- as Lua's own loader does
  local entry, message = repl.parse(source, "@" .. path, 1, false)
  if not entry then error(message, 0) end
  repl.compile(entry)(...)
end

rawset(repl.globals, "np", np)
rawset(repl.globals, "help", repl.help)
