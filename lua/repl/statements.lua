-- Finds where the outermost statements of some Lua source start, and the locals that they declare.
-- The source need not be valid: Lua's own parser judges whatever is made from the answer.

---@class repl
local repl = ...

---@param words string
---@return table<string, true>
local function set_of(words)
  local set = {}
  for word in words:gmatch "%S+" do
    set[word] = true
  end
  return set
end

repl.keywords = set_of [[and break do else elseif end false for function goto if in local nil not or
  repeat return then true until while]]

local OPENS, CLOSES = set_of "( [ { do function if repeat", set_of ") ] } end until"
local ENDS_VALUE = set_of "name number string ... ) ] } end nil true false"
local STARTS_VALUE = set_of "name number function not nil true false"
local STARTS_STATEMENT = set_of "local for while if repeat return goto break do ; ::"

---The end of the long string or comment whose bracket is at `at`, if there is one.
---@param source string
---@param at integer
---@return integer?
local function long_end(source, at)
  local level = source:match("^%[(=*)%[", at)
  return level and (select(2, source:find("]" .. level .. "]", at, true)) or #source)
end

---@param source string
---@param at integer of the opening quote
---@return integer
local function quoted_end(source, at)
  local stops = "[\\" .. source:sub(at, at) .. "]"
  local stop = source:find(stops, at + 1)
  while stop and source:sub(stop, stop) == "\\" do
    stop = source:find(stops, stop + 2)
  end
  return stop or #source
end

---@param source string
---@param at integer
---@return string kind "name", "number", "string", "comment", or the keyword or symbol itself
---@return integer last
local function scan(source, at)
  local word = source:match("^[%a_][%w_]*", at)
  if word then return repl.keywords[word] and word or "name", at + #word - 1 end
  local number = source:match("^%.?%d[%w.]*", at) -- an exponent's sign splits it, harmlessly
  if number then return "number", at + #number - 1 end
  if source:find("^%-%-", at) then
    return "comment", long_end(source, at + 2) or source:find("\n", at, true) or #source
  end
  local last = source:find("^['\"]", at) and quoted_end(source, at) or long_end(source, at)
  if last then return "string", last end
  local symbol = source:match("^%.+", at) or source:match("^::", at)
    or source:match("^[<>~=]=", at) or source:sub(at, at)
  return symbol, at + #symbol - 1
end

---@alias repl.Token {kind: string, text: string, at: integer}

---@class repl.Statement
---@field at integer where it starts
---@field assigns boolean? whether it has a `=` outside all brackets and blocks
---@field [integer] repl.Token

---@param source string
---@return repl.Statement[]
function repl.statements(source)
  local statements, depth, previous, in_header = {}, 0, ";", false
  local at = source:find "%S"
  while at do
    local kind, last = scan(source, at)
    if kind ~= "comment" then
      if depth == 0 and not in_header and (previous == ";" or STARTS_STATEMENT[kind]
          or (STARTS_VALUE[kind] and ENDS_VALUE[previous])) then
        table.insert(statements, { at = at })
      end
      local statement = statements[#statements]
      table.insert(statement, { kind = kind, text = source:sub(at, last), at = at })
      if depth == 0 then
        statement.assigns = statement.assigns or kind == "="
        in_header = kind == "for" or kind == "while" or (in_header and kind ~= "do")
      end
      depth, previous = depth + (OPENS[kind] and 1 or CLOSES[kind] and -1 or 0), kind
    end
    at = source:find("%S", last + 1)
  end
  return statements
end

---@param statement repl.Statement
---@return {name: string, is_constant: boolean}[]
function repl.declared(statement)
  local function kind(i) return statement[i] and statement[i].kind end
  if kind(1) ~= "local" then return {} end
  local declared, i = {}, kind(2) == "function" and 3 or 2
  while kind(i) == "name" do
    local is_constant = kind(i + 1) == "<"
    table.insert(declared, { name = statement[i].text, is_constant = is_constant })
    i = i + (is_constant and 4 or 1)
    if kind(i) ~= "," then break end
    i = i + 1
  end
  return declared
end

---Whether the statement may be a list of expressions instead.
---@param statement repl.Statement
---@return boolean
function repl.may_be_values(statement)
  local first, second = statement[1].kind, statement[2] and statement[2].kind
  if statement.assigns or STARTS_STATEMENT[first] then return false end
  return first ~= "function" or second ~= "name"
end

---The names that these statements mention, other than as fields, each once.
---@param statements repl.Statement[]
---@return string[]
function repl.names_in(statements)
  local names, seen = {}, {}
  for _, statement in ipairs(statements) do
    for i, token in ipairs(statement) do
      local before = i > 1 and statement[i - 1].kind
      if token.kind == "name" and before ~= "." and before ~= ":" and not seen[token.text] then
        names[#names + 1], seen[token.text] = token.text, true
      end
    end
  end
  return names
end
