-- Neap's side of ways.py: runs batches of programs from standard input, until that ends.
-- Usage: neap worker.lua FILE [whole]. FILE is for exports; `whole` exports each whole program.
-- Each text, either way, follows a line with its length.
local np = require "neap"
local path, is_whole = arg[1], arg[2]

local function receive()
  local length = tonumber(io.read())
  return length == 0 and "" or io.read(length)
end

local function ship(...)
  np.export(path, ...)
  local imported = np.import(path)
  os.remove(path) -- replacing a file would wait for the disk
  return imported
end

local function run(source, input, emit, shipped)
  local globals = { np = np, input = input, emit = emit, shipped = shipped }
  assert(load(source, "=program", "t", setmetatable(globals, { __index = _G })))()
end

-- Exports do not nest, so a program's own are made beforehand. Gives them in turn.
local function ship_ahead(source, input)
  local imports = {}
  local function keep(...)
    imports[#imports + 1] = ship(...)
    return imports[#imports]
  end
  if source:find "shipped" then run(source, input, function() end, keep) end
  return function() return table.remove(imports, 1) end
end

-- Every third input is captured, and the others are arguments.
local function run_exported(source, count, input, emit)
  local arguments, shipped = {}, ship_ahead(source, input)
  for k = 1, count do
    arguments[k] = input(k)
  end
  local imported = ship(function(given)
    local reads = {}
    run(source, function(k) return k % 3 == 0 and input(k) or given[k]:copy() end,
      function(a, mask) reads[#reads + 1] = { a:copy(), mask } end, shipped)
    return reads
  end, arguments)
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
  if is_whole then
    ok, message = pcall(run_exported, program[1], #kinds, input, emit)
  else
    ok, message = pcall(run, program[1], input, emit, ship)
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
