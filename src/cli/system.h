// Opening, reading and writing, with failures as messages.
#pragma once

#include "cli/buffer.h"
#include "tensor/arena.h"

// Any failure ends the command, so no code frees memory after one. This arena is never freed.
extern wg_arena cli_arena;

typedef struct {
  int fd;
  const char *name;
} cli_file;

// WASI has no working directory. A host that shares its whole file system names one in
// WASM_GATHER_CWD, and then no file is outside the sandbox.
wg_status cli_enter_directory(void);
bool cli_is_sandboxed(void);

// Gives the length of a path's folder, including the last slash.
int cli_folder_length(const char *path);

// Fails with the cause in `errno`. `action` is a verb, such as "open".
wg_status cli_fail_io(const char *action, const char *path);

// Puts a file's name before the latest message, unless `status` is WG_OK.
wg_status cli_blame_file(wg_status status, const char *path);

// Opens the file of that name for reading. `size` is -1 for what is not a regular file.
wg_status cli_open(cli_file *file, int64_t *size);

// The same, but the name "-" stands for standard input, whose `size` is -1. Only one input can
// be that.
wg_status cli_open_or_stdin(cli_file *file, int64_t *size);

// Waits for at least one byte. `*length` is 0 at the end of the input.
wg_status cli_read_some(cli_file file, void *into, size_t capacity, size_t *length);

// Appends what one read brings to a buffer of buffer.h.
wg_status cli_read_more(cli_file file, wg_text *bytes, bool *ended);

// The same, until the file ends.
wg_status cli_read_rest(cli_file file, wg_text *bytes);

// Writes every byte. If the reader has gone, as `head` does, the command ends quietly.
wg_status cli_write(cli_file file, const void *bytes, size_t length);
wg_status cli_write_at(cli_file file, int64_t offset, const void *bytes, int64_t length);

int64_t cli_microseconds(void);
