// The loop: reads entries from a terminal or a pipe, and runs each as a call of its own.
#include "lua/repl/repl.h"

#include "backends/module.h"
#include "base/terminal.h"
#include "lua/repl/editor.h"
#include "lua/repl/interrupt.h"
#include "lua/repl/library.h"

#include <errno.h>
#include <lauxlib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
  const repl_host *host;
  editor *editor; // NULL if the input is not a terminal
  FILE *screen;
  text entry;
  lua_Integer lines_before; // the entry
  bool is_incomplete, has_quit, has_failed, was_interrupted;
} session;

typedef struct {
  const char *line;
  size_t length;
  int width;
  text *addition, *choices;
} completion;

// Functions for the host to call. Each has a session, or else a completion.

static int open_library(lua_State *L) {
  const session *s = lua_touserdata(L, 1);
  library_open(L, s->editor && terminal_has_colour(STDOUT_FILENO));
  return 0;
}

static int check_entry(lua_State *L) {
  session *s = lua_touserdata(L, 1);
  library_push(L, "is_incomplete");
  lua_pushlstring(L, s->entry.data, s->entry.length);
  lua_call(L, 1, 1);
  s->is_incomplete = lua_toboolean(L, -1);
  return 0;
}

static int run_entry(lua_State *L) {
  session *s = lua_touserdata(L, 1);
  library_push(L, "run_entry");
  lua_pushlstring(L, s->entry.data, s->entry.length);
  lua_pushinteger(L, s->lines_before + 1);
  lua_call(L, 2, 0);
  library_push(L, "has_quit");
  s->has_quit = lua_toboolean(L, -1);
  return 0;
}

// The script's source is in `entry`.
static int run_script(lua_State *L) {
  const session *s = lua_touserdata(L, 1);
  library_push(L, "run_script");
  lua_pushlstring(L, s->entry.data, s->entry.length);
  for (char **word = s->host->script; *word; word++) {
    luaL_checkstack(L, 1, "too many arguments to the script");
    lua_pushstring(L, *word);
  }
  lua_call(L, lua_gettop(L) - 2, 0);
  return 0;
}

static int find_completions(lua_State *L) {
  const completion *c = lua_touserdata(L, 1);
  library_push(L, "complete");
  lua_pushlstring(L, c->line, c->length);
  lua_pushinteger(L, c->width);
  lua_call(L, 2, 2);
  text_printf(c->addition, "%s", lua_tostring(L, -2));
  text_printf(c->choices, "%s", luaL_optstring(L, -1, ""));
  return 0;
}

static void complete(void *context, const char *line, size_t length, int width, text *addition,
                     text *choices) {
  const repl_host *host = ((session *)context)->host;
  host->call(host->context, find_completions,
             &(completion){line, length, width, addition, choices});
}

// The loop

// An entry runs inside a function of the REPL's making, which is the last frame of a traceback.
static int length_before_wrapper(const char *message) {
  const char *last = strrchr(message, '\n');
  const char *frame = last && strstr(message, "\nstack traceback:") ? strstr(last, ": in ") : NULL;
  return frame ? (int)(frame - message) : -1;
}

// Its control codes have been escaped.
static bool report(session *s, const char *message) {
  s->has_failed = true;
  fflush(stdout);
  bool is_red = s->editor && terminal_has_colour(STDERR_FILENO);
  int length = length_before_wrapper(message);
  fprintf(stderr, "%s%s%.*s", s->was_interrupted ? "\n" : "", is_red ? "\033[31m" : "", length,
          message);
  fprintf(stderr, "%s%s\n", length < 0 ? "" : ": in main chunk", is_red ? "\033[0m" : "");
  return false;
}

static bool call(session *s, lua_CFunction function) {
  interrupts_begin_call();
  const char *message =
      s->entry.failed ? "out of memory" : s->host->call(s->host->context, function, s);
  s->was_interrupted = interrupts_end_call();
  fflush(stdout);
  return !message || report(s, message);
}

static input_result read_line(session *s) {
  clearerr(stdin); // an entry may have read to the end, or been interrupted while it read
  if (s->editor) return editor_read(s->editor, s->entry.length ? " ...> " : "neap> ", &s->entry);
  char *line = NULL;
  size_t capacity = 0;
  ssize_t length = getline(&line, &capacity, stdin);
  if (length > 0) text_append(&s->entry, line, (size_t)length);
  free(line);
  return length > 0 ? INPUT_LINE : INPUT_ENDED;
}

static input_result read_entry(session *s) {
  input_result result;
  do result = read_line(s);
  while (result == INPUT_LINE && call(s, check_entry) && s->is_incomplete);
  if (s->entry.length && s->entry.data[s->entry.length - 1] == '\n')
    s->entry.data[--s->entry.length] = '\0';
  return result;
}

static void loop(session *s) {
  while (!s->has_quit) {
    text_free(&s->entry);
    input_result result = read_entry(s);
    if (result == INPUT_ENDED && s->editor) fputc('\n', s->screen);
    if (result == INPUT_ENDED && !s->entry.length) return;
    if (result == INPUT_CANCELLED) continue;
    if (s->entry.length && s->editor) editor_remember(s->editor, s->entry.data);
    if (s->entry.length) call(s, run_entry);
    s->lines_before++;
    for (size_t i = 0; i < s->entry.length; i++) s->lines_before += s->entry.data[i] == '\n';
  }
}

static bool read_script(session *s) {
  FILE *file = fopen(s->host->script[0], "rbe");
  char block[BUFSIZ];
  while (file && !feof(file) && !ferror(file))
    text_append(&s->entry, block, fread(block, 1, sizeof block, file));
  bool was_read = file && !ferror(file);
  error_info error;
  error_set(&error, ERROR_SYSTEM, "neap: cannot read %s: %s", s->host->script[0], strerror(errno));
  if (file) fclose(file);
  return was_read || report(s, error.message);
}

static bool start(session *s) {
  if (isatty(STDIN_FILENO)) {
    s->editor = editor_open(s->screen, complete, s);
    if (!s->editor) return report(s, "neap: cannot start the line editor");
  }
  if (!call(s, open_library) || (s->host->script && !read_script(s))) return false;
  if (s->editor && !interrupts_catch(s->host))
    return report(s, "neap: cannot make the timer that Ctrl-C needs");
  if (s->host->script)
    call(s, run_script);
  else if (s->editor)
    fputs("Neap " NEAP_VERSION ". Enter :help for help, and Ctrl-D to leave.\n", s->screen);
  return true;
}

// At a terminal the user has seen each error. From a pipe, any error fails the run.
static int run(const repl_host *host) {
  session s = {.host = host, .screen = isatty(STDOUT_FILENO) ? stdout : stderr};
  bool started = start(&s);
  if (started) loop(&s);
  bool succeeded = started && (s.editor || !s.has_failed);
  interrupts_release();
  editor_close(s.editor);
  text_free(&s.entry);
  return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

MODULE_EXPORT const repl_module neap_module = {run};
