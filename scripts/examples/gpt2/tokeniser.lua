-- GPT-2's tokeniser: byte-pair encoding within words. Tokens count from 1.

---@class gpt2.Tokeniser
---@field tokens table<string, integer> by their bytes
---@field texts string[]
---@field ranks table<string, table<string, integer>> the order in which pairs are merged
---@field ending integer the token between documents
local Tokeniser = {}
Tokeniser.__index = Tokeniser

-- The files write each byte as a character that can be seen.
local BYTES, hidden = {}, 0
for byte = 0, 255 do
  local is_visible = byte > 32 and byte < 127 or byte > 160 and byte ~= 173
  BYTES[utf8.char(is_visible and byte or 256 + hidden)] = string.char(byte)
  hidden = hidden + (is_visible and 0 or 1)
end

---@param written string
---@return string
local function bytes_of(written) return (written:gsub(utf8.charpattern, BYTES)) end

---@param path string
---@return string
local function read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

---@param folder string
---@return gpt2.Tokeniser
function Tokeniser.load(folder)
  local self = setmetatable({ tokens = {}, texts = {}, ranks = {} }, Tokeniser)
  -- With its escapes in one form, a JSON string ends at the next quotation mark.
  local vocabulary = read(folder .. "/vocab.json"):gsub('\\(["\\/])', function(character)
    return ("\\u%04x"):format(character:byte())
  end)
  for written, id in vocabulary:gmatch '"([^"]*)"%s*:%s*(%d+)' do
    local text = bytes_of(written:gsub("\\u(%x%x%x%x)", function(code)
      return utf8.char(tonumber(code, 16))
    end))
    self.tokens[text], self.texts[id + 1] = id + 1, text
  end
  self.ending = assert(self.tokens["<|endoftext|>"], "vocab.json has no <|endoftext|>")

  local rank, merges = 0, read(folder .. "/merges.txt"):gsub("^#version[^\n]*", "")
  for left, right in merges:gmatch "(%S+) (%S+)" do
    left, rank = bytes_of(left), rank + 1
    self.ranks[left] = self.ranks[left] or {}
    self.ranks[left][bytes_of(right)] = rank
  end
  return self
end

-- Lua has no Unicode tables. Past ASCII a character is a letter unless it is in one of these
-- ranges, which is right for most text. A mistake only cuts a word at another place.
local RANGES = {
  ["\t"] = { 0x85, 0x85, 0xa0, 0xa0, 0x2000, 0x200a, 0x2028, 0x2029, 0x202f, 0x202f, 0x3000,
    0x3000 },
  ["0"] = { 0xb2, 0xb3, 0xb9, 0xb9, 0xbc, 0xbe, 0x660, 0x669, 0xff10, 0xff19 },
  ["."] = { 0xa1, 0xa9, 0xab, 0xb1, 0xb4, 0xb4, 0xb6, 0xb8, 0xbb, 0xbb, 0xbf, 0xbf, 0xd7, 0xd7,
    0xf7, 0xf7, 0x300, 0x36f, 0x200b, 0x2027, 0x2030, 0x205e, 0x20a0, 0x20ff, 0x2122, 0x2122,
    0x2190, 0x2bff, 0x3001, 0x3004, 0x3008, 0x3020, 0xfe00, 0xfe6f, 0xff01, 0xff0f, 0xff1a, 0xff20,
    0x1f000, 0x1faff },
}

---An ASCII character of the same kind.
---@param character string
---@return string
local function stand_in(character)
  local code, found = utf8.codepoint(character), "a"
  for kind, bounds in pairs(RANGES) do
    for i = 1, #bounds, 2 do
      if code >= bounds[i] and code <= bounds[i + 1] then found = kind end
    end
  end
  return found
end

-- What a word may be, in order. The last space of several goes with the word after it.
local WORDS = { "^'[stmd]()", "^'[rv]e()", "^'ll()", "^ ?%a+()", "^ ?%d+()", "^ ?[^%s%w]+()",
  "^%s+()$", "^%s+()%s%S", "^%s+()" }

---Merges a word's bytes into tokens, best pair first, and appends those.
---@param word string
---@param tokens integer[]
function Tokeniser:encode_word(word, tokens)
  local parts = {}
  for i = 1, #word do
    parts[i] = word:sub(i, i)
  end
  repeat
    local best, best_rank = nil, math.huge
    for i = 1, #parts - 1 do
      local rank = (self.ranks[parts[i]] or {})[parts[i + 1]]
      if rank and rank < best_rank then best, best_rank = i, rank end
    end
    if best then parts[best] = parts[best] .. table.remove(parts, best + 1) end
  until not best
  for _, part in ipairs(parts) do
    tokens[#tokens + 1] = self.tokens[part] or error(("vocab.json has no %q"):format(part), 0)
  end
end

---@param text string
---@return integer[]
function Tokeniser:encode(text)
  assert(utf8.len(text), "the text must be UTF-8")
  local kinds, tokens, at, byte = text:gsub("[\xc2-\xf4][\x80-\xbf]*", stand_in), {}, 1, 1
  while at <= #kinds do
    local after
    for _, pattern in ipairs(WORDS) do
      after = after or kinds:match(pattern, at)
    end
    local next_byte = assert(utf8.offset(text, after - at + 1, byte))
    self:encode_word(text:sub(byte, next_byte - 1), tokens)
    at, byte = after, next_byte
  end
  return tokens
end

---@param tokens integer[]
---@return string
function Tokeniser:decode(tokens)
  local texts = {}
  for i, token in ipairs(tokens) do
    texts[i] = self.texts[token]
  end
  return table.concat(texts)
end

return Tokeniser
