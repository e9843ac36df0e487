#include "cli/system.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <wasi/api.h>

#include "tensor/error.h"
#include "tensor/shape.h"

enum { MAX_PAUSE_MS = 32, MAX_WRITE_BYTES = 1 << 20, QUOTED_PATH_BYTES = 200 };

wg_arena cli_arena = {.available = INT64_MAX};

wg_status cli_enter_directory(void) {
  const char *directory = getenv("WASM_GATHER_CWD");
  return directory && chdir(directory) ? cli_fail_io("enter", directory) : WG_OK;
}

bool cli_is_sandboxed(void) {
  return !getenv("WASM_GATHER_CWD");
}

int cli_folder_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (int)(slash + 1 - path) : 0;
}

// Messages quote only the end of a long path, so that the cause still fits.
static const char *path_end(const char *path) {
  const size_t length = strlen(path);
  return length > QUOTED_PATH_BYTES ? path + length - QUOTED_PATH_BYTES : path;
}

wg_status cli_fail_io(const char *action, const char *path) {
  // To a WASI program, a file outside its folders is forbidden or simply absent.
  const bool maybe_outside =
      cli_is_sandboxed() && (errno == ENOENT || errno == EPERM || errno == __WASI_ERRNO_NOTCAPABLE);
  return WG_FAIL(
      WG_IO_ERROR, "cannot %s %s: %s%s", action, path_end(path), strerror(errno),
      maybe_outside ? " (the command sees only the folders given to wasmtime with --dir)" : "");
}

wg_status cli_blame_file(wg_status status, const char *path) {
  if (status == WG_OK || status == WG_IO_ERROR) return status;  // an I/O error names its file
  return WG_FAIL(status, "%s: %s", path_end(path), wg_error_message());
}

wg_status cli_open(cli_file *file, int64_t *size) {
  WG_REQUIRE(!strstr(file->name, "://"), WG_IO_ERROR,
             "cannot open %s: the command reads files, not URLs", file->name);
  struct stat about;
  file->fd = open(file->name, O_RDONLY);
  if (file->fd < 0 || fstat(file->fd, &about)) return cli_fail_io("open", file->name);
  *size = S_ISREG(about.st_mode) ? about.st_size : -1;
  errno = EISDIR;
  return S_ISDIR(about.st_mode) ? cli_fail_io("read", file->name) : WG_OK;
}

wg_status cli_open_or_stdin(cli_file *file, int64_t *size) {
  if (strcmp(file->name, "-") != 0) return cli_open(file, size);
  static bool taken;
  WG_REQUIRE(!taken, WG_INVALID_ARGUMENT, "only one input can be standard input");
  taken = true;
  *file = (cli_file){STDIN_FILENO, "standard input"};
  *size = -1;
  return WG_OK;
}

// A pipe from Node may be non-blocking, and Node cannot poll every kind, so this sleeps instead.
static bool should_retry(int *pause_ms) {
  if (errno != EAGAIN) return errno == EINTR;
  poll(NULL, 0, *pause_ms);
  if (*pause_ms < MAX_PAUSE_MS) ++*pause_ms;
  return true;
}

wg_status cli_read_some(cli_file file, void *into, size_t capacity, size_t *length) {
  for (int pause_ms = 1;;) {
    const ssize_t got = read(file.fd, into, capacity);
    *length = got < 0 ? 0 : (size_t)got;
    if (got >= 0) return WG_OK;
    if (!should_retry(&pause_ms)) return cli_fail_io("read", file.name);
  }
}

wg_status cli_read_more(cli_file file, wg_text *bytes, bool *ended) {
  size_t length;
  WG_TRY(cli_reserve(bytes, 1));
  WG_TRY(
      cli_read_some(file, bytes->bytes + bytes->length, bytes->capacity - bytes->length, &length));
  bytes->length += length;
  *ended = length == 0;
  return WG_OK;
}

wg_status cli_read_rest(cli_file file, wg_text *bytes) {
  for (bool ended = false; !ended;) WG_TRY(cli_read_more(file, bytes, &ended));
  return WG_OK;
}

wg_status cli_write(cli_file file, const void *bytes, size_t length) {
  int pause_ms = 1;
  for (size_t done = 0; done < length;) {
    const size_t part = (size_t)wg_min(length - done, MAX_WRITE_BYTES);
    const ssize_t taken = write(file.fd, (const char *)bytes + done, part);
    if (taken >= 0) {
      done += (size_t)taken;
      pause_ms = 1;
    } else if (errno == EPIPE && file.fd == STDOUT_FILENO) {
      exit(EXIT_SUCCESS);
    } else if (errno == EIO && file.fd == STDOUT_FILENO) {
      // Some versions of wasmtime report a closed pipe as they do a failing disk.
      return WG_FAIL(WG_IO_ERROR, "cannot write %s: it is closed, or its device failed", file.name);
    } else if (!should_retry(&pause_ms)) {
      return cli_fail_io("write", file.name);
    }
  }
  return WG_OK;
}

wg_status cli_write_at(cli_file file, int64_t offset, const void *bytes, int64_t length) {
  if (lseek(file.fd, offset, SEEK_SET) < 0) return cli_fail_io("write", file.name);
  return cli_write(file, bytes, (size_t)length);
}

int64_t cli_microseconds(void) {
  struct timespec now = {0};
  timespec_get(&now, TIME_UTC);
  return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}
