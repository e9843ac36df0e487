#include "graph/tflite/layout.h"

// clang-format off
#define SCALAR(bytes) {WG_FIELD_SCALAR, bytes}
#define VECTOR(bytes) {WG_FIELD_VECTOR, bytes}
#define STRING        VECTOR(1)
#define TABLE(kind)   {WG_FIELD_TABLE, WG_TABLE_##kind}
#define TABLES(kind)  {WG_FIELD_TABLES, WG_TABLE_##kind}
#define UNION         SCALAR(1), TABLE(OPAQUE)
#define APPENDED      {WG_FIELD_APPENDED, 0}, SCALAR(8)

// In the order of LiteRT's schema.fbs.
static const wg_field FIELDS[][WG_MAX_KNOWN_SLOTS] = {
    [WG_TABLE_MODEL]           = {SCALAR(4), TABLES(CODE), TABLES(SUBGRAPH), STRING, TABLES(BUFFER),
                                  VECTOR(4), TABLES(NAMED_INDEX), TABLES(SIGNATURE),
                                  TABLES(EXTERNAL_GROUP), TABLES(EXTERNAL_BUFFER)},
    [WG_TABLE_CODE]            = {SCALAR(1), STRING, SCALAR(4), SCALAR(4)},
    [WG_TABLE_SUBGRAPH]        = {TABLES(TENSOR), VECTOR(4), VECTOR(4), TABLES(OPERATOR), STRING,
                                  SCALAR(4)},
    [WG_TABLE_TENSOR]          = {VECTOR(4), SCALAR(1), SCALAR(4), STRING, TABLE(QUANTIZATION),
                                  SCALAR(1), TABLE(SPARSITY), VECTOR(4), SCALAR(1), TABLES(VARIANT),
                                  SCALAR(4)},
    [WG_TABLE_QUANTIZATION]    = {VECTOR(4), VECTOR(4), VECTOR(4), VECTOR(8), UNION, SCALAR(4)},
    [WG_TABLE_SPARSITY]        = {VECTOR(4), VECTOR(4), TABLES(DIMENSION)},
    [WG_TABLE_DIMENSION]       = {SCALAR(1), SCALAR(4), UNION, UNION},
    [WG_TABLE_VARIANT]         = {VECTOR(4), SCALAR(1), SCALAR(1)},
    [WG_TABLE_OPERATOR]        = {SCALAR(4), VECTOR(4), VECTOR(4), UNION, VECTOR(1), SCALAR(1),
                                  VECTOR(1), VECTOR(4), APPENDED, UNION, SCALAR(4)},
    [WG_TABLE_BUFFER]          = {VECTOR(1), APPENDED},
    [WG_TABLE_NAMED_INDEX]     = {STRING, SCALAR(4)},
    [WG_TABLE_SIGNATURE]       = {TABLES(NAMED_INDEX), TABLES(NAMED_INDEX), STRING, STRING,
                                  SCALAR(4)},
    [WG_TABLE_EXTERNAL_GROUP]  = {STRING},
    [WG_TABLE_EXTERNAL_BUFFER] = {SCALAR(4), SCALAR(4), SCALAR(8), SCALAR(8), STRING},
};
// clang-format on

wg_field wg_tflite_field(wg_table_kind kind, int slot) {
  return slot < WG_MAX_KNOWN_SLOTS ? FIELDS[kind][slot] : (wg_field){WG_FIELD_UNKNOWN, 0};
}
