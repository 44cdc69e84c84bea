-- Telling an error that names its cause from one that merely happened.
local errors = {}

-- Lua's own complaints, and Neap's about what no script can see.
local ACCIDENTS = { "[neap]", "attempt to ", "bad argument", "stack overflow",
  "no integer representation", "too many results", "invalid key to", "too complex", "(null)",
  "internal error", "malformed", "invalid bytecode" }
local MOST_KILOBYTES = 8192

---Raises a finding unless the message starts with the caller's line, and is one of Neap's own.
---It may quote `input`, into which libFuzzer copies the very words that are looked for here.
function errors.check(message, input)
  local is_text = type(message) == "string"
  if is_text and (message == "not enough memory" or message:find "out of memory") then
    if collectgarbage "count" < MOST_KILOBYTES then return end
    error("memory was filled before the request was refused: " .. message, 0)
  end
  local is_clear = is_text and message:find "^[^:]+:%d+: ." and not message:find "[\0-\8\11-\31]"
  for _, accident in ipairs(ACCIDENTS) do
    local is_quoted = input and input:find(accident, 1, true)
    is_clear = is_clear and (is_quoted or not message:find(accident, 1, true))
  end
  if not is_clear then error("an error that does not name its cause: " .. tostring(message), 0) end
end

return errors
