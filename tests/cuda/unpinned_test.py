"""With pinning off, a loop's counter gives the same result, and its transfers show."""

from harness.command import output

LOOP = """local x = np.eval(np.ones(5000) + 0)
np.reset_stats()
local counter, product = np.while_loop(function(n) return n:lt(16) end,
  function(n, v) return n + 2, v * n end, np.array(10), x)
local stats, moved = np.stats(), np.transfers()
print(counter:item(), product[-1]:item(), stats.syncs, #moved)
for _, entry in ipairs(moved) do print(entry.reason .. ":" .. entry.bytes) end"""


def test_pinning_changes_only_the_transfers():
    assert output("--device", "cuda", "-e", LOOP) == ["16", "1680.0", "0", "0"]
    unpinned = output("--device", "cuda", "--disable", "pin", "-e", LOOP)
    assert unpinned == ["16", "1680.0", "4", "4", *["read:1"] * 4]
