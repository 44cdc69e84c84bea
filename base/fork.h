// Noticing a fork, whose child has none of its parent's threads.
#pragma once

// How many forks lie between the loading of this code and this process.
int fork_depth(void);
