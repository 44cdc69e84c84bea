// Parsing the command line.
#include "lua/command/arguments.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/trace.h"
#include "vm/options.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char command_usage[] =
    "usage: neap [options] script.lua [args]   run a script; - is standard input\n"
    "       neap [options] -e CODE             run CODE, with np as a global\n"
    "       neap [options] [-i script.lua]     the REPL, after running the script\n"
    "       neap compile script.lua -o f.nbc   export the `fn, spec, ...` that it returns\n"
    "       neap run f.nbc in.npy... [-o out]  run a program; out is a .npy or an .npz\n"
    "       neap dis f.nbc                     list a program's instructions\n"
    "       neap devices                       list the devices\n"
    "       neap cache [clear]                 describe or empty the kernel cache\n"
    "\n"
    "options, each with the variable that it overrides:\n"
    "  --device NAME            NEAP_DEVICE    cpu (the default), cuda, cuda:N or auto\n"
    "  --threads N              NEAP_THREADS   default: the cores that this process may use\n"
    "  --jit auto|always|never  NEAP_JIT       when to compile kernels; default: auto\n"
    "  --disable PASS,...       NEAP_DISABLE   switch off any of fold, fuse, pin and reuse\n"
    "  --trace FILE             NEAP_TRACE     write a timeline as Chrome trace JSON\n"
    "  --profile                               print time and bytes by line, at exit\n"
    "  --memory-limit SIZE                     for arrays and Lua's heap, such as 256M or 2G\n"
    "  --time-limit SECONDS                    for the script, or for each entry of the REPL\n"
    "  --sandbox                               no files, processes, environment or native code\n"
    "  --help, -h                              print this\n"
    "  --version                               print the version\n"
    "  --                                      end the options\n"
    "\n"
    "Compiled kernels are kept in $NEAP_CACHE_DIR, else $XDG_CACHE_HOME/neap, else\n"
    "~/.cache/neap.\n"
    "Exit status: 0, 1 for an error in the script or its data, 2 for wrong usage.\n";

// Those before FLAG_MEMORY_LIMIT have variables, and those after FLAG_CODE take no value.
typedef enum {
  FLAG_DEVICE,
  FLAG_THREADS,
  FLAG_JIT,
  FLAG_DISABLE,
  FLAG_MEMORY_LIMIT,
  FLAG_TIME_LIMIT,
  FLAG_TRACE,
  FLAG_CODE,
  FLAG_PROFILE,
  FLAG_SANDBOX,
  FLAG_REPL,
  FLAG_VERSION,
  FLAG_HELP,
  FLAG_SHORT_HELP,
  FLAG_COUNT
} flag;

static const char *const flag_names[FLAG_COUNT] = {
    "--device", "--threads", "--jit",     "--disable", "--memory-limit", "--time-limit", "--trace",
    "-e",       "--profile", "--sandbox", "-i",        "--version",      "--help",       "-h"};

typedef struct {
  command *command;
  int next;
  bool given[FLAG_COUNT];
  vm_options checked; // so that a wrong value is wrong usage
  error_info *error;
} parser;

static const char *bare_name(const char *flag) { return flag + strspn(flag, "-"); }

// Compares without the dashes, which would make every flag look like every other.
static bool refuse_unknown(const char *name, error_info *error) {
  const char *bare[FLAG_COUNT];
  for (int i = 0; i < FLAG_COUNT; i++) bare[i] = bare_name(flag_names[i]);
  const char *nearest = text_nearest(bare_name(name), bare, FLAG_COUNT);
  for (int i = 0; i < FLAG_COUNT; i++)
    if (nearest == bare[i])
      return error_set(error, ERROR_INVALID, "unknown option '%s' (did you mean '%s'?)", name,
                       flag_names[i]);
  return error_set(error, ERROR_INVALID, "unknown option '%s'", name);
}

// A positive decimal number, or NAN. *rest is what follows it.
static double read_amount(const char *text, const char **rest) {
  char *end;
  double amount = strtod(text, &end);
  *rest = end;
  bool is_decimal = strspn(text, "0123456789.eE+-") >= (size_t)(end - text);
  return is_decimal && amount > 0 && isfinite(amount) ? amount : NAN;
}

static bool set_memory_limit(neap_options *options, const char *value, error_info *error) {
  static const char units[] = "KMGT";
  const char *rest;
  double bytes = read_amount(value, &rest);
  const char *unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
  if (unit) {
    bytes = ldexp(bytes, 10 * (int)(unit - units + 1));
    rest += !strcmp(rest + 1, "iB") ? 2 : 1;
  }
  if (!(bytes >= 1 && bytes < 0x1p62) || (*rest && strcasecmp(rest, "B") != 0))
    return error_set(error, ERROR_INVALID,
                     "--memory-limit takes a size, such as 256M or 2G, not '%s'", value);
  options->memory_limit = (size_t)bytes;
  return true;
}

static bool set_time_limit(neap_options *options, const char *value, error_info *error) {
  const char *rest;
  options->time_limit = read_amount(value, &rest);
  return (options->time_limit > 0 && !*rest) ||
         error_set(error, ERROR_INVALID,
                   "--time-limit takes a positive number of seconds, not '%s'", value);
}

static bool set_option(parser *parser, flag flag, const char *value) {
  neap_options *options = &parser->command->options;
  const char *name = flag_names[flag];
  if (flag == FLAG_MEMORY_LIMIT) return set_memory_limit(options, value, parser->error);
  if (flag == FLAG_TRACE) {
    parser->command->trace = value;
    return true;
  }
  if (flag == FLAG_TIME_LIMIT) return set_time_limit(options, value, parser->error);
  if (!vm_options_set(&parser->checked, bare_name(name), value, name, parser->error)) return false;
  if (flag == FLAG_DEVICE) options->device = value;
  if (flag == FLAG_THREADS) options->threads = parser->checked.threads;
  if (flag == FLAG_JIT) options->jit = value;
  if (flag == FLAG_DISABLE) options->disable = value;
  return true;
}

static bool apply_value(parser *parser, flag flag, const char *value) {
  command *command = parser->command;
  const char *name = flag_names[flag];
  if (!value && parser->next == command->count)
    return error_set(parser->error, ERROR_INVALID, "%s needs a value", name);
  if (!value) value = command->words[parser->next++];
  if (flag != FLAG_CODE) return set_option(parser, flag, value);
  if (command->code) return error_set(parser->error, ERROR_INVALID, "-e may be given only once");
  command->code = value;
  return true;
}

static bool parse_flag(parser *parser, const char *word) {
  char name[64] = "";
  size_t length = strcspn(word, "=");
  memcpy(name, word, MIN(length, sizeof name - 1));
  const char *value = word[length] ? word + length + 1 : NULL;
  for (int i = 0; i < FLAG_COUNT; i++) {
    if (strcmp(name, flag_names[i]) != 0) continue;
    parser->given[i] = true;
    if (i <= FLAG_CODE) return apply_value(parser, (flag)i, value);
    if (i == FLAG_PROFILE) parser->command->profile = true;
    if (i == FLAG_SANDBOX) parser->command->options.sandbox = true;
    if (i >= FLAG_VERSION)
      parser->command->kind = i == FLAG_VERSION ? COMMAND_VERSION : COMMAND_HELP;
    return !value || error_set(parser->error, ERROR_INVALID, "%s takes no value", name);
  }
  return refuse_unknown(name, parser->error);
}

static bool is_flag(const char *word) { return word[0] == '-' && word[1] != '\0'; }

// Options may be anywhere among the files, which are gathered in place.
static bool gather_files(parser *parser) {
  command *command = parser->command;
  command->inputs = command->words + ++parser->next;
  for (bool after_dashes = false; parser->next < command->count;) {
    char *word = command->words[parser->next++];
    if (after_dashes || !is_flag(word)) {
      command->inputs[command->input_count++] = word;
    } else if (!strcmp(word, "--")) {
      after_dashes = true;
    } else if (!strcmp(word, "-o")) {
      if (command->output || parser->next == command->count)
        return error_set(parser->error, ERROR_INVALID, "-o takes one file, once");
      command->output = command->words[parser->next++];
    } else if (!parse_flag(parser, word)) {
      return false;
    }
  }
  return true;
}

static bool has_extension(const char *path, const char *extension) {
  const char *own = strrchr(path, '.');
  return own && !strcmp(own, extension);
}

static bool is_same_file(const char *first, const char *second) {
  struct stat a, b;
  return stat(first, &a) == 0 && stat(second, &b) == 0 && S_ISREG(a.st_mode) &&
         a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static const char *check_files(const command *c) {
  if (c->kind == COMMAND_DISASSEMBLE)
    return c->input_count == 1 && !c->output ? NULL : "dis takes one .nbc file";
  if (c->kind == COMMAND_COMPILE)
    return c->input_count != 1 || !c->output       ? "compile takes one script, and -o FILE"
           : is_same_file(c->inputs[0], c->output) ? "-o would replace the script"
                                                   : NULL;
  if (!c->input_count) return "run takes a .nbc file, and then a .npy file for each argument";
  return !c->output || has_extension(c->output, ".npy") || has_extension(c->output, ".npz")
             ? NULL
             : "-o takes a file that ends in .npy or .npz";
}

static bool parse_files(parser *parser, command_kind kind) {
  command *command = parser->command;
  if (!gather_files(parser)) return false;
  if (command->kind != COMMAND_NONE) return true; // --help
  command->kind = kind;
  const char *fault = command->code || parser->given[FLAG_REPL]
                          ? "-e and -i do not go with compile, run or dis"
                          : check_files(command);
  if (fault) return error_set(parser->error, ERROR_INVALID, "%s", fault);
  command->script = (int)(command->inputs - command->words);
  command->count = command->script + command->input_count--;
  command->path = *command->inputs++;
  return true;
}

static bool parse_cache(parser *parser) {
  command *command = parser->command;
  int left = command->count - parser->next - 1;
  command->kind = left ? COMMAND_CLEAR_CACHE : COMMAND_CACHE;
  return !left || (left == 1 && !strcmp(command->words[parser->next + 1], "clear")) ||
         error_set(parser->error, ERROR_INVALID, "cache takes nothing, or the word clear");
}

// As in lua, "-" after "--" is a file's name, and so is a subcommand.
static bool parse_script(parser *parser, bool after_dashes) {
  command *command = parser->command;
  if (command->code && parser->given[FLAG_REPL])
    return error_set(parser->error, ERROR_INVALID, "-i takes a script, and not -e CODE");
  if (parser->next >= command->count) {
    command->kind = command->code ? COMMAND_CODE : COMMAND_REPL;
    return true;
  }
  const char *word = command->words[parser->next];
  if (command->code)
    return error_set(parser->error, ERROR_INVALID, "unexpected argument '%s' after -e CODE", word);
  if (parser->given[FLAG_REPL]) {
    command->kind = COMMAND_REPL;
    command->script = parser->next;
    return true;
  }
  if (!after_dashes && !strcmp(word, "devices")) {
    command->kind = COMMAND_DEVICES;
    return parser->next + 1 == command->count ||
           error_set(parser->error, ERROR_INVALID, "devices takes no arguments");
  }
  if (!after_dashes && !strcmp(word, "cache")) return parse_cache(parser);
  if (!after_dashes && !strcmp(word, "compile")) return parse_files(parser, COMMAND_COMPILE);
  if (!after_dashes && !strcmp(word, "run")) return parse_files(parser, COMMAND_RUN);
  if (!after_dashes && !strcmp(word, "dis")) return parse_files(parser, COMMAND_DISASSEMBLE);
  command->kind = COMMAND_SCRIPT;
  command->script = parser->next;
  command->path = after_dashes || strcmp(word, "-") != 0 ? word : NULL;
  return true;
}

static bool check_variables(parser *parser) {
  for (int i = 0; i < FLAG_MEMORY_LIMIT; i++)
    if (!parser->given[i] &&
        !vm_options_from_environment(&parser->checked, bare_name(flag_names[i]), parser->error))
      return false;
  return true;
}

// What the trace's path is instead, or NULL. `neap --trace script.lua` and `neap run --trace f.nbc
// x.npy` each lack a word, and must not empty a file.
static const char *mistaken_trace(const command *c) {
  if (has_extension(c->trace, ".lua") || (c->script && is_same_file(c->trace, c->words[c->script])))
    return "a script";
  if (has_extension(c->trace, ".nbc")) return "a program";
  return has_extension(c->trace, ".npy") || has_extension(c->trace, ".npz") ? "for arrays" : NULL;
}

static bool choose_trace(const parser *parser) {
  command *command = parser->command;
  const char *source = parser->given[FLAG_TRACE] ? "--trace" : "NEAP_TRACE";
  if (!parser->given[FLAG_TRACE]) command->trace = getenv(source);
  if (command->trace && !*command->trace) command->trace = NULL;
  if (!command->trace) return true;
  const char *instead = mistaken_trace(command);
  return !instead || error_set(parser->error, ERROR_INVALID,
                               "%s takes a file to write, such as trace.json, and '%s' is %s",
                               source, command->trace, instead);
}

bool command_parse(command *command, int count, char **words, error_info *error) {
  *command = (struct command){.options = NEAP_OPTIONS_INIT, .words = words, .count = count};
  command->started = trace_clock();
  parser parser = {.command = command, .next = 1, .error = error};
  bool after_dashes = false;
  while (!after_dashes && parser.next < count && is_flag(words[parser.next])) {
    const char *word = words[parser.next++];
    after_dashes = strcmp(word, "--") == 0;
    if (!after_dashes && !parse_flag(&parser, word)) return false;
    if (command->kind != COMMAND_NONE) return true;
  }
  return parse_script(&parser, after_dashes) && check_variables(&parser) && choose_trace(&parser);
}
