"""Writes inputs into the working directory, and cases.json: command lines with NumPy's results."""

import json
from pathlib import Path

import numpy as np

random = np.random.default_rng(6)
cases = []


def save(name, array):
    np.save(name, array)
    return array


def eighths(*shape):
    """Their sums are exact in any order."""
    return (random.integers(-99, 99, shape) / 8).astype(np.float32)


def case(args, result, printed=True):
    name = f"expected-{len(cases)}.npy"
    np.save(name, result)
    lines = np.atleast_2d(result).tolist() if printed else None
    cases.append({"args": args, "saved": name, "lines": lines})


def small_cases():
    table, cube = save("table.npy", eighths(9, 4)), save("cube.npy", eighths(5, 3, 4))
    vector = save("vector.npy", np.array([-(2**31), 7, 2**31 - 1], np.int32))
    grid = save("grid.npy", np.array([[2, 0], [1, 1], [0, 2], [2, 2], [1, 0]], np.uint8))
    save("scalar.npy", np.array(2, ">i2"))
    case("lookup table.npy --indices 2,0", table[[2, 0]])
    case("lookup cube.npy --indices grid.npy", cube[grid])
    case("lookup table.npy --indices scalar.npy", table[2])
    case("lookup table.npy --indices []", table[:0])
    case("lookup table.npy --indices -1,9 --wrap-negative --out-of-bounds clamp", table[[8, 8]])
    case("lookup table.npy --indices=9,1 --out-of-bounds=zero", np.where([[0], [1]], table[1], 0))
    case("gather vector.npy --indices 2,0,1", vector[[2, 0, 1]])
    case("gather vector.npy --indices scalar.npy", vector[2])
    case("gather cube.npy --indices grid.npy --axis -2", cube.take(grid, 1))
    case("gather cube.npy --indices [] --axis 2", cube[:, :, :0])
    batched = np.take_along_axis(cube, grid[:, :, None], 1)
    case("gather cube.npy --indices grid.npy --axis 1 --batch-dims 1", batched)
    case("gather flags.npy --indices 1,0", save("flags.npy", table > 0)[[1, 0]])
    case("gather half.npy --indices 1,0", save("half.npy", table.astype(np.float16))[[1, 0]])
    case("bag table.npy --indices grid.npy", table[grid].mean(1))
    case("bag cube.npy --indices grid.npy --mode max", cube[grid].max(1))
    case("bag table.npy --indices 1,8,3 --mode sum --padding-index -1", table[None, [1, 3]].sum(1))
    save("sides.npy", np.float32([[2, 2, 1, 1], [0, 0, 1, 1]]))
    case("bag sides.npy --indices 0,1 --normalize", np.float32([[0.5] * 4]))
    patches = np.stack([table[1:3, 2:4], table[7:9, 0:2]])
    slices = "--slice-sizes 2,2 --offset-dims 1,2"
    case(f"stablehlo table.npy --indices 1,2,99,-1 {slices} --start-index-map 0,1", patches)
    save("starts.npy", np.array([[2, -1], [1, 99]]))
    columns = "--indices starts.npy --index-vector-dim 0 --start-index-map 1,0"
    case(f"stablehlo table.npy {columns} {slices}", patches)
    paired = "--operand-batching-dims 0 --start-indices-batching-dims 0 --collapsed-slice-dims 1,2"
    args = f"--indices grid.npy --slice-sizes 1,1,1 --start-index-map 1,2 {paired}"
    case(f"stablehlo cube.npy {args}", cube[range(5), grid[:, 0], grid[:, 1]])


def cases_of_many_pieces():
    table = save("wide.npy", eighths(9000, 1024))
    ids = random.integers(0, len(table), (4500, 4))
    np.savetxt("many.txt", ids, "%d")
    case("lookup wide.npy --indices many.txt", table[ids.ravel()], False)
    case("bag wide.npy --indices many.txt", table[ids].mean(1), False)
    own = save("own.npy", random.integers(0, 1024, (9000, 2)))
    batched = np.take_along_axis(table, own, 1)
    case("gather wide.npy --indices own.npy --axis 1 --batch-dims 1", batched, False)


def floats_to_print():
    for dtype, bits, fraction in [("float32", np.uint32, 23), ("float64", np.uint64, 52)]:
        powers = (
            np.arange(2 ** (np.dtype(bits).itemsize * 8 - 1 - fraction), dtype=bits) << fraction
        )
        noise = random.integers(0, np.iinfo(bits).max, 100_000, bits)
        tens = (10.0 ** np.arange(-37, 38)).astype(dtype).view(bits)
        values = np.concatenate([powers, powers + 1, powers - 1, noise, tens]).view(dtype)
        values = save(f"{dtype}.npy", values[np.isfinite(values)][None])
        shortest = [np.format_float_scientific(value) for value in values[0]]
        Path(f"{dtype}.json").write_text(json.dumps(shortest))
    save("special.npy", np.float32([[np.nan, np.inf, -np.inf, -0.0, 0]]))
    # Its shortest form, 7.038531e-26, becomes its neighbour by way of a double.
    save("awkward.npy", np.uint32([[0x15AE43FD]]).view(np.float32))
    save("int64.npy", np.array([[-(2**63), 2**63 - 1]]))
    save("uint64.npy", np.uint64([[2**64 - 1]]))
    save("complex.npy", np.complex64([[1 - 2j, 0.1j]]))


def ids_as_printed():
    save("counting.npy", np.arange(1_300_000, dtype=np.int32))
    arrays = [np.float64([1, 3000]), np.float32([7, 1.2e6, 250]), np.float32(range(9, 9999, 333))]
    texts = [(str(ids), ids) for ids in arrays] + [(repr(ids), ids) for ids in arrays[1:]]
    texts.append((str(list(arrays[1])), arrays[1]))
    printed = [{"text": text, "ids": ids.astype(int).tolist()} for text, ids in texts]
    Path("printed.json").write_text(json.dumps(printed))


small_cases()
ids_as_printed()
cases_of_many_pieces()
floats_to_print()
Path("cases.json").write_text(json.dumps(cases))
