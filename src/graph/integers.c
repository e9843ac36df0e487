#include "graph/integers.h"

// Division that rounds down, so that the remainder has the divisor's sign.
static bool divide(int64_t a, int64_t b, bool remainder, int64_t *result) {
  if (b == 0 || (a == INT64_MIN && b == -1)) return false;
  const bool rounded_up = a % b != 0 && (a < 0) != (b < 0);
  *result = remainder ? a % b + (rounded_up ? b : 0) : a / b - rounded_up;
  return true;
}

bool wg_apply_to_integers(wg_op op, const int64_t *operands, int64_t *result) {
  const int64_t a = operands[0];
  const int64_t b = operands[1];
  switch (op) {
    case WG_OP_ADD: return !__builtin_add_overflow(a, b, result);
    case WG_OP_SUB: return !__builtin_sub_overflow(a, b, result);
    case WG_OP_MUL: return !__builtin_mul_overflow(a, b, result);
    case WG_OP_FLOOR_DIV: return divide(a, b, false, result);
    case WG_OP_FLOOR_MOD: return divide(a, b, true, result);
    case WG_OP_MINIMUM: *result = a < b ? a : b; break;
    case WG_OP_MAXIMUM: *result = a > b ? a : b; break;
    case WG_OP_LESS: *result = a < b; break;
    case WG_OP_LESS_EQUAL: *result = a <= b; break;
    case WG_OP_GREATER: *result = a > b; break;
    case WG_OP_GREATER_EQUAL: *result = a >= b; break;
    case WG_OP_EQUAL: *result = a == b; break;
    case WG_OP_NOT_EQUAL: *result = a != b; break;
    case WG_OP_AND: *result = a && b; break;
    case WG_OP_OR: *result = a || b; break;
    case WG_OP_NOT: *result = !a; break;
    default: *result = a ? b : operands[2];
  }
  return true;
}
