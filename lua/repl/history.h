// The history of entries, and its file. A file that cannot be used only costs the history.
#pragma once

#include <histedit.h>

// The entries of earlier sessions. NULL if memory ran out.
History *history_open(void);

// Adds an entry here and to the file, which keeps what other sessions have added meanwhile.
void history_add(History *entries, const char *entry);
