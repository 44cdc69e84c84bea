// Making folders.
#pragma once

// Makes the folder and those above it, where they are missing, for this user alone. A failure shows
// when the folder is opened.
void folders_make(const char *path);
