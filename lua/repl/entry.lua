-- Turns an entry into a function. Its last expression is shown, and its locals last.
--
-- A lasting local is the upvalue of a closure, which a call inserted after the declaration hands
-- over. A later entry declares the same name outside its function and joins the two upvalues, so
-- closures, shadowing and speed are as they would be in one file. Nothing inserted has a newline.

---@class repl
local repl = ...

---@type table<string, {get: function, is_constant: boolean}>
repl.locals = {}

---@param name string
---@param is_constant boolean
---@param get function returns the local
local function keep(name, is_constant, get)
  if not debug.getupvalue(get, 1) then -- Lua folded a constant into the closure
    local value = get()
    get = function() return value end
  end
  repl.locals[name] = { get = get, is_constant = is_constant }
end

---The value of a lasting local, or else of a global.
---@param name string
---@return any
function repl.variable(name)
  if repl.locals[name] then return repl.locals[name].get() end
  return rawget(repl.globals, name)
end

---@param statement repl.Statement
---@return string
local function keeping(statement)
  local calls = {}
  for i, variable in ipairs(repl.declared(statement)) do
    calls[i] = (";__repl_keep(%q, %s, function() return %s end);"):format(variable.name,
      variable.is_constant, variable.name)
  end
  return table.concat(calls)
end

---@param source string
---@param statements repl.Statement[]
---@param shown integer? where the values to show start
---@return string
local function rewritten(source, statements, shown)
  local parts, from = {}, 1
  for _, statement in ipairs(statements) do
    local last = statement[#statement]
    local to = last.at + #last.text - 1
    if statement.at == shown then
      -- The call has the entry's frame beneath it, so a read there names the entry's line.
      table.insert(parts, ("%s;__repl_show(%s)"):format(source:sub(from, statement.at - 1),
        source:sub(statement.at, to)))
    else
      table.insert(parts, source:sub(from, to) .. keeping(statement))
    end
    from = to + 1
  end
  return table.concat(parts)
end

---@param statements repl.Statement[]
---@return string
local function declarations(statements)
  local parts = { "local __repl_keep, __repl_show = ...;" }
  for _, name in ipairs(repl.names_in(statements)) do
    local variable = repl.locals[name]
    if variable then
      local attribute = variable.is_constant and " <const>" or ""
      table.insert(parts, ("local %s%s = ...;"):format(name, attribute))
    end
  end
  return table.concat(parts)
end

---@param body function
local function join_locals(body)
  for i = 1, debug.getinfo(body, "u").nups do
    local variable = repl.locals[debug.getupvalue(body, i)]
    if variable then debug.upvaluejoin(body, i, variable.get, 1) end
  end
end

---@class repl.Entry
---@field source string
---@field name string the chunk's
---@field line integer of its first line
---@field statements repl.Statement[]
---@field shown integer? where the values to show start
---@field is_quiet boolean? whether a final `;` hides them

---@param entry repl.Entry
---@param source string
---@return function?
---@return string?
local function load_as(entry, source)
  return load(("\n"):rep(entry.line - 1) .. source, entry.name, "t", repl.globals)
end

---Checks an entry's syntax.
---@param source string
---@param name string the chunk's
---@param line integer of its first line
---@param shows boolean whether it may end in expressions
---@return repl.Entry? entry
---@return string? error which ends in "<eof>" if more lines could mend it
function repl.parse(source, name, line, shows)
  local entry = { source = source, name = name, line = line, statements = repl.statements(source) }
  local last = entry.statements[#entry.statements]
  if last and last[1].kind == ";" then
    entry.is_quiet, last = true, entry.statements[#entry.statements - 1]
  end
  if shows and last and repl.may_be_values(last) then
    entry.shown = last.at
    source = source:sub(1, last.at - 1) .. ";return " .. source:sub(last.at)
  end
  local valid, message = load_as(entry, source)
  return valid and entry, message
end

---@param entry repl.Entry
---@param show function? is called with the values of its last expressions
---@return function
function repl.compile(entry, show)
  local source = ("%s return function(...) %s end"):format(declarations(entry.statements),
    rewritten(entry.source, entry.statements, entry.shown))
  local outer, message = load_as(entry, source)
  if not outer then error(message, 0) end
  local body = outer(keep, show)
  join_locals(body)
  return body
end
