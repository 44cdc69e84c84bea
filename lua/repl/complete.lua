-- Completion of variables, fields, methods and commands. It runs none of the user's code.

---@class repl
local repl = ...
local np = repl.np

local PROPERTIES = { "T", "device", "dtype", "ndim", "shape", "size" }
local LONGEST_INHERITANCE = 16

---@return string[]
local function array_methods()
  local array, names = np.scalar(0), {}
  for name in next, np do
    if pcall(function() return array[name] end) then table.insert(names, name) end
  end
  return names
end

---The fields of a value, with those that it inherits through `__index` tables.
---@param value any
---@return table<any, any>
local function fields_of(value)
  local fields = {}
  for _ = 1, LONGEST_INHERITANCE do
    for key, field in next, type(value) == "table" and value or {} do
      if fields[key] == nil then fields[key] = field end
    end
    value = rawget(debug.getmetatable(value) or {}, "__index")
    if type(value) ~= "table" then break end
  end
  return fields
end

---@param path string names with dots between them
---@return any
local function resolve(path)
  local value = repl.variable(path:match "^[^.]*")
  for name in path:gmatch "%.([^.]*)" do
    if np.isarray(value) and name ~= "T" then return nil end
    if not np.isarray(value) then value = fields_of(value)[name] end
  end
  return value
end

---@param names string[]
---@param fields table
---@param functions_only? boolean
---@return string[] names
local function add_keys(names, fields, functions_only)
  for key, value in next, fields do
    if type(key) == "string" and (not functions_only or type(value) == "function") then
      table.insert(names, key)
    end
  end
  return names
end

---@param before string the line, up to the word that is being completed
---@return string[]
local function candidates(before)
  if before:find "^%s*:$" then return add_keys({}, repl.commands) end
  local head, separator = before:match "^(.*[^.])([.:])$"
  if not head then
    return add_keys(add_keys(add_keys({}, repl.globals), repl.locals), repl.keywords)
  end
  local path = head:match "[%w_.]*$":gsub("^.*%.%.", "")
  local value = resolve(path)
  -- What a call or an index gives cannot be known, and is most often an array.
  if np.isarray(value) or head:find "[%])}]$" or head:find "[%])}]%.T$" then
    return separator == ":" and array_methods() or PROPERTIES
  end
  return add_keys({}, fields_of(value), separator == ":")
end

---@param names string[]
---@param width integer
---@return string
local function in_columns(names, width)
  local longest, lines = 0, {}
  for _, name in ipairs(names) do
    longest = math.max(longest, #name)
  end
  local across = math.max(1, width // (longest + 2))
  local down = (#names + across - 1) // across
  for i, name in ipairs(names) do
    local row = (i - 1) % down + 1
    local gap = i + down <= #names and longest + 2 - #name or 0
    lines[row] = (lines[row] or "") .. name .. (" "):rep(gap)
  end
  return table.concat(lines, "\n")
end

---@param line string up to the cursor
---@param width integer of the terminal
---@return string addition what every completion continues with
---@return string? choices to list, if there are several and nothing to add
function repl.complete(line, width)
  local before, word = line:match "^(.-)([%w_]*)$"
  local names, seen = {}, {}
  for _, name in ipairs(candidates(before)) do
    if name:sub(1, #word) == word and name:find "^[%a_][%w_]*$" and not seen[name] then
      names[#names + 1], seen[name] = name, true
    end
  end
  table.sort(names)
  local shared = names[1] or word
  for _, name in ipairs(names) do
    while name:sub(1, #shared) ~= shared do
      shared = shared:sub(1, -2)
    end
  end
  return shared:sub(#word + 1), #names > 1 and shared == word and in_columns(names, width) or nil
end
