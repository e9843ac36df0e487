// What is behind the handles of wasm_gather/files.h.
#pragma once

#include "fetch/host.h"
#include "fetch/scan.h"

struct wg_file {
  wg_reader reader;  // if the file is in memory, its bytes are the context
  wg_host host;      // does jobs through the reader
  wg_directory directory;
};

struct wg_table {
  const wg_file *file;
  wg_entry entry;    // a copy, which the options have changed
  wg_tensor tensor;  // a descriptor until it is loaded
  bool is_borrowed;  // its data is the file's own memory
};

// Makes a file whose header has not been read, so that only its host is of use.
wg_status wg_file_new(const wg_reader *reader, wg_file **file);

// Shows a table to a visitor in slabs, whose size this sets.
wg_status wg_table_scan(const wg_table *table, wg_scan_request request);
