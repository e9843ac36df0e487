#include "formats/format.h"
#include "tensor/dtype.h"
#include "tensor/error.h"

enum { LENGTH_AT = 8, DICT_AT = 10, ALIGNMENT = 64, FIRST_AXIS_DIGITS = 21 };

// Like NumPy's own, the header is padded to fit any length of the first axis.
wg_status wg_write_npy(wg_text *header, const wg_contents *contents) {
  WG_REQUIRE(contents->count == 1, WG_INVALID_ARGUMENT,
             ".npy holds one tensor, not %zu; .safetensors or .gguf can", contents->count);
  const wg_shape *shape = &contents->entries->stored.tensor.shape;
  const wg_traits *traits = &wg_dtypes[contents->entries->stored.tensor.dtype];
  wg_text_print(header, WG_NPY_MAGIC "\1");
  wg_text_pad(header, DICT_AT, 0);
  wg_text_print(header, "{'descr': '%s%s', 'fortran_order': False, 'shape': (",
                traits->block_bytes > 1 ? "<" : "|", traits->npy);
  size_t spare = 0;
  for (int axis = 0; axis < shape->rank; axis++) {
    const size_t before = header->length;
    wg_text_print(header, "%s%lld", axis ? ", " : "", (long long)shape->dims[axis]);
    if (!axis) spare = FIRST_AXIS_DIGITS - (header->length - before);
  }
  wg_text_print(header, "%s), }", shape->rank == 1 ? "," : "");
  wg_text_pad(header, (header->length + spare + 1) | (ALIGNMENT - 1), ' ');
  wg_text_put(header, '\n');
  wg_text_patch(header, LENGTH_AT, header->length - DICT_AT, DICT_AT - LENGTH_AT);
  return WG_OK;
}
