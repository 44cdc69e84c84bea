-- Neap's side of ways.py: runs batches of programs from standard input, until that ends.
-- Usage: neap worker.lua [FILE], which exports each program to FILE and runs what it imports.
-- Each text, either way, follows a line with its length.
local np = require "neap"
local path = arg[1]

local function receive()
  local length = tonumber(io.read())
  return length == 0 and "" or io.read(length)
end

local function run(source, input, emit)
  local globals = setmetatable({ np = np, input = input, emit = emit }, { __index = _G })
  assert(load(source, "=program", "t", globals))()
end

-- Every third input is captured, and the others are arguments.
local function run_exported(source, count, input, emit)
  local arguments = {}
  for k = 1, count do
    arguments[k] = input(k)
  end
  np.export(path, function(given)
    local reads = {}
    run(source, function(k) return k % 3 == 0 and input(k) or given[k]:copy() end,
      function(a, mask) reads[#reads + 1] = { a:copy(), mask } end)
    return reads
  end, arguments)
  local imported = np.import(path)
  os.remove(path) -- replacing a file would wait for the disk
  for _, result in ipairs(imported(arguments)) do
    emit(table.unpack(result))
  end
end

local function read(a, mask)
  a = mask and a[mask] or a
  return a:tobytes(), ("%s %s\n"):format(a.dtype, table.concat(a.shape, " "))
end

local function answer(program)
  local kinds, pieces, length = load("return " .. program[2])(), {}, 0
  local function input(k) return np.frombytes(program[k + 2], table.unpack(kinds[k])) end
  local function emit(a, mask)
    local is_read, bytes, header = pcall(read, a, mask)
    if not is_read then header = ("refusal %d\n"):format(#bytes) end
    table.move({ header, bytes }, 1, 2, #pieces + 1, pieces)
    length = length + #header + #bytes
  end
  local ok, message
  if path then
    ok, message = pcall(run_exported, program[1], #kinds, input, emit)
  else
    ok, message = pcall(run, program[1], input, emit)
  end
  if not ok then
    pieces = { "error " .. tostring(message) }
    length = #pieces[1]
  end
  io.write(length, "\n", table.unpack(pieces))
  io.flush()
end

-- A batch is taken whole, so that neither side waits to write while the other does.
for count in io.lines() do
  local batch = {}
  for i = 1, tonumber(count) do
    batch[i] = {}
    for j = 1, tonumber(io.read()) do
      batch[i][j] = receive()
    end
  end
  for i = 1, #batch do
    answer(batch[i])
    batch[i] = false
  end
end
