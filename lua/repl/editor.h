// The line editor: libedit, with completion, pasting and Ctrl-C.
#pragma once

#include "base/text.h"

#include <stdio.h>

typedef struct editor editor;

// Given the line up to the cursor, writes what to insert, or else the choices to list.
typedef void editor_completer(void *context, const char *line, size_t length, int width,
                              text *addition, text *choices);

// Reads standard input, which must be a terminal, and draws on `screen`. NULL if memory ran out.
editor *editor_open(FILE *screen, editor_completer *complete, void *context);
void editor_close(editor *editor);

typedef enum { INPUT_LINE, INPUT_CANCELLED, INPUT_ENDED } input_result;

// Appends a line and its newline, or several if they were pasted or recalled together.
input_result editor_read(editor *editor, const char *prompt, text *into);

// Adds an entry to the history, for this session and later ones.
void editor_remember(editor *editor, const char *entry);
