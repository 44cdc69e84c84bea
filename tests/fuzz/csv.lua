-- The target for np.loadcsv. An input is 16 bytes that choose the options, and then the file.
local np = require "neap"
local choices = require "choices"
local errors = require "errors"

local CHOICES = 16
local OPTIONS = {
  { "separator", { ",", ";", "\t", " ", "|", ":", "$", "%", "_", "\x1f" } },
  { "decimal", { ".", "," } },
  { "header", { true, false } },
  { "missing", { 0, -1, 0.5, 300, "", "-", "1", { "?", "a", "NA" } } },
  { "columns", { 1, -1, 3, "a", "", { 2, 1 }, { 1, 1 }, { "b", "a" }, {}, { -2, 1 << 40 } } },
  { "skiprows", { 1, 2, 300, { 2 }, { 3, 1, 1 }, {}, math.maxinteger } },
  { "max_rows", { 0, 1, 2, 257, math.maxinteger } },
  { "comments", { false, "#", "//", "1", '"', ",", " ", "é" } },
  { "encoding", { "UTF-8", "LATIN1", "UTF-16", "UTF-32BE", "SHIFT_JIS", "UTF-7", "CP1255", "?" } },
}

local function write(text) assert(io.open("input.csv", "wb")):write(text):close() end

-- The reader looks closely at the first 256 rows, and takes the file in pieces of 32 KiB.
local function lengthened(text, choose)
  local way, shift = choose:below(64), choose:below(256)
  local first, rest = text:match "^([^\n]*\n)(.+)$"
  if not first or way < 62 then return text end
  if way == 62 then return first .. rest:match "[^\n]*\n?":rep(#rest < 200 and 256 or 1) .. rest end
  return first .. ("\n"):rep(32768 - (#first + shift) % 32768) .. rest
end

local function is_same(a, b) return np.array_equal(a, b, { equal_nan = true }) end

local function check_labels(a, names, labels)
  assert(a.ndim == 2 and #names == a.shape[2], "there is not one name for each column")
  for name, texts in pairs(labels) do
    assert(type(name) ~= "string" or utf8.len(name), "a name is not UTF-8")
    local seen = {}
    for _, text in ipairs(texts) do
      assert(utf8.len(text) and not seen[text], "a label is repeated, or is not UTF-8")
      seen[text] = true
    end
  end
end

local function check_round_trip(a, names, separator)
  if a.size == 0 then return end
  os.remove "saved.csv"
  np.savecsv("saved.csv", a, { names = names, separator = separator })
  local options = { dtype = a.dtype, header = true, decimal = ".", separator = separator }
  local again, names_again = np.loadcsv("saved.csv", options)
  assert(again.shape[2] == #names and #again == #a, "saved and loaded, it has another shape")
  assert(is_same(a, again), "saved and loaded, it has other values")
  for i, name in ipairs(names) do
    assert(tostring(name) == tostring(names_again[i]), "saved and loaded, it has other names")
  end
end

-- Lua reads numbers with the C library's strtod.
local function check_numerals(text)
  local numerals, want = {}, {}
  for numeral in text:gmatch "%-?[%d.]+[eE]?[-+]?%d*" do
    local number = #numeral < 190 and tonumber(numeral:find "[.eE]" and numeral or numeral .. ".0")
    if number and math.abs(number) < math.huge then
      numerals[#numerals + 1], want[#want + 1] = numeral, string.pack("d", number)
    end
  end
  if #numerals == 0 then return end
  write(table.concat(numerals, "\n"))
  local got = np.loadcsv("input.csv", { header = false, decimal = ".", separator = ";" })
  assert(got:tobytes() == table.concat(want), "a number differs from strtod's")
end

return function(input)
  local choose, text = choices(input), input:sub(CHOICES + 1)
  local options = { dtype = choose:dtype() }
  for _, option in ipairs(OPTIONS) do
    local name, values = table.unpack(option)
    options[name] = values[choose:below(4 * #values)] -- mostly nil
  end
  write(lengthened(text, choose))
  local ok, a, names, labels = pcall(np.loadcsv, "input.csv", options)
  if ok then
    check_labels(a, names, labels)
    check_round_trip(a, names, choose:pick { ",", ";", "\t", "|", " " })
  else
    errors.check(a, text)
  end
  if choose:one_in(2) then check_numerals(text) end
end
