"""Times the workloads that run.mjs wrote out, in turns, and prints a table of medians.

A call from Python into wasmtime costs more than a small gather, and a compiled host does not pay
that. So each workload is timed both ways: a call at a time from Python, and from a loop that is
itself wasm. Either way a call copies its ids in, checks them, and leaves a result in linear memory.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from importlib.metadata import version
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any, TypeAlias

import numpy as np
import wasmtime
from numpy.typing import NDArray
from resident import DTYPES, MEAN, Library

ROUNDS = 21
TURN_SECONDS = 0.02
INT4, PER_AXIS, BLOCKED = 14, 2, 3

Array: TypeAlias = NDArray[Any]
Workload = dict[str, Any]
Run = Callable[[Array], Array]
Turn = Callable[[int], object]  # makes so many calls

LOOP = """(module
  (import "" "memory" (memory 0))
  (import "" "plan_run" (func $run (param i32 i32 i32 i32 i32) (result i32)))
  (global $next (mut i32) (i32.const 0))
  (func (export "turn") (param $plan i32) (param $out i32) (param $ids i32) (param $ids_data i32)
      (param $ids_bytes i32) (param $sets i32) (param $sets_bytes i32) (param $calls i32)
    (loop $again
      (memory.copy (local.get $ids_data) (i32.add (local.get $sets) (global.get $next))
        (local.get $ids_bytes))
      (global.set $next
        (i32.rem_u (i32.add (global.get $next) (local.get $ids_bytes)) (local.get $sets_bytes)))
      (if (call $run (local.get $plan) (local.get $out) (local.get $ids) (i32.const 0) (i32.const 0))
        (then unreachable))
      (br_if $again (local.tee $calls (i32.sub (local.get $calls) (i32.const 1)))))))"""


def numpy_ways(work: Workload, data: Array, scales: Array) -> list[Run]:
    """The plausible ways to write it; the table reports the fastest."""
    shape = work["shape"]
    if work["dtype"] == "int4":
        packed, blocks = data.view(np.int8).reshape(shape[0], -1), scales.reshape(shape[0], -1, 1)

        def unpack(ids: Array) -> Array:
            rows = packed.take(ids, 0)
            out = np.empty((len(ids), shape[1]), np.float32)
            out[:, 0::2] = (rows * np.int8(16)) >> 4
            out[:, 1::2] = rows >> 4
            out.reshape(len(ids), blocks.shape[1], -1)[...] *= blocks.take(ids, 0)
            return out

        return [unpack]
    table = data.view(work["dtype"]).reshape(shape)
    if work["dtype"] == "int8":

        def widen_first(ids: Array) -> Array:
            out: Array = table.take(ids, 0).astype(np.float32)
            out *= scales.take(ids)[:, None]
            return out

        return [widen_first, lambda ids: table.take(ids, 0) * scales.take(ids)[:, None]]
    if work["operation"] == "embeddingBag":
        weights = np.full(work["idsShape"][1], 1 / work["idsShape"][1], np.float32)
        return [
            lambda ids: table.take(ids, 0).mean(1),
            lambda ids: weights @ table.take(ids, 0),
            lambda ids: np.array([weights @ table.take(bag, 0) for bag in ids]),
        ]
    if work["operation"] == "stablehloGather":
        windows = np.lib.stride_tricks.sliding_window_view(table, work["options"]["sliceSizes"])
        return [lambda ids: windows[ids[:, 0], ids[:, 1], 0]]
    axis = work.get("options", {}).get("axis", 0)
    reused = table.take(np.zeros(work["idsShape"], np.int32), axis)
    # With `out`, only a mode that raises no error writes to it directly.
    return [lambda ids: table.take(ids, axis), lambda ids: table.take(ids, axis, reused, "clip")]


def upload_table(wg: Library, work: Workload, data: Array, scales: Array) -> int:
    rank = len(work["shape"])
    wg.view(wg.call("shape_buffer"), "int64", rank)[:] = work["shape"]
    dtype = INT4 if work["dtype"] == "int4" else DTYPES.index(work["dtype"])
    table = wg.create("tensor_new", dtype, rank)
    wg.view(wg.call("tensor_data", table), "uint8", len(data))[:] = data
    if quant := work.get("quant"):
        block = quant.get("blockSize", 0)
        form = BLOCKED if block else PER_AXIS
        wg.check(wg.call("tensor_quantize", table, form, quant["axis"], block, 0))
        wg.view(wg.call("tensor_scales", table), "float32", len(scales))[:] = scales
    return table


def make_plan(wg: Library, work: Workload, table: int, ids: int) -> int:
    options = work.get("options", {})
    if work["operation"] == "embeddingLookup":
        return wg.create("plan_embedding_lookup", table, ids, 0)
    if work["operation"] == "embeddingBag":
        return wg.create("plan_embedding_bag", table, ids, 0, MEAN, 0, 0, 0)
    if work["operation"] == "gather":
        return wg.create("plan_gather", table, ids, 0, options.get("axis", 0), 0)
    names = ["offsetDims", "collapsedSliceDims", "startIndexMap", "sliceSizes"]
    lists = [wg.tensor(np.array(options[name], np.int64)) for name in names]
    return wg.create("plan_stablehlo_gather", table, ids, options["indexVectorDim"], *lists, 0, 0)


def wasmtime_ways(wg: Library, work: Workload, table: int, sets: Array) -> tuple[Run, Turn, Array]:
    """A call from Python, the loop in wasm, and the result that both fill."""
    ids, pool = wg.tensor(sets[0]), wg.tensor(sets)
    plan = make_plan(wg, work, table, ids)
    out = wg.create("plan_new_result", plan)
    ids_view, result, plan_run = wg.array(ids), wg.array(out), wg.exports["plan_run"]

    def from_python(given: Array) -> Array:
        ids_view[...] = given
        wg.check(plan_run(wg.store, plan, out, ids, 0, 0))
        return result

    module = wasmtime.Module(wg.store.engine, LOOP)
    loop: Any = wasmtime.Instance(wg.store, module, [wg.exports["memory"], plan_run])
    turn = loop.exports(wg.store)["turn"]
    places = wg.call("tensor_data", ids), sets[0].nbytes, wg.call("tensor_data", pool), sets.nbytes
    return from_python, lambda calls: turn(wg.store, plan, out, ids, *places, calls), result


def in_turn(run: Run, sets: Iterator[Array]) -> Turn:
    def turn(calls: int) -> None:
        for ids in islice(sets, calls):
            run(ids)

    return turn


def seconds(turn: Turn, calls: int) -> float:
    start = time.perf_counter()
    turn(calls)
    return time.perf_counter() - start


def race(turns: list[Turn]) -> list[float]:
    """The median microseconds a call of each."""
    counts = []
    for turn in turns:
        calls = 1
        while min(seconds(turn, calls), seconds(turn, calls)) < TURN_SECONDS:
            calls *= 2
        counts.append(calls)
    entries = list(zip(turns, counts, strict=True))
    rounds = [[seconds(turn, calls) / calls for turn, calls in entries] for _ in range(ROUNDS)]
    return [median(times) * 1e6 for times in zip(*rounds, strict=True)]


def measure(module: str, work: Workload) -> list[float]:
    data = np.fromfile(f"{work['file']}.data", np.uint8)
    scales = np.fromfile(f"{work['file']}.scales", np.float32) if "quant" in work else data[:0]
    sets = np.fromfile(f"{work['file']}.ids", np.int32).reshape(-1, *work["idsShape"])
    wg = Library(module)
    table = upload_table(wg, work, data, scales)
    from_python, from_wasm, result = wasmtime_ways(wg, work, table, sets)
    runs = [from_python, *numpy_ways(work, data, scales)]

    tolerance = 1e-6 if work["operation"] == "embeddingBag" else 0
    for ids in sets[:4]:
        from_wasm(1)
        looped = result.copy()
        for run in runs:
            np.testing.assert_allclose(run(ids), looped, rtol=0, atol=tolerance, strict=True)
    shared = cycle(list(sets))
    return race([from_wasm, *(in_turn(run, shared) for run in runs)])


def main() -> None:
    module, manifest = sys.argv[1:]
    print(f"wasmtime {version('wasmtime')}, NumPy {np.__version__}; microseconds a call\n")
    print("| workload | wasmtime | called from Python | NumPy | NumPy / wasmtime |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for work in json.loads(Path(manifest).read_text("utf-8")):
        ours, from_python, *theirs = measure(module, work)
        times = [ours, from_python, min(theirs)]
        cells = " | ".join(f"{t:.0f}" if t >= 100 else f"{t:.3g}" for t in times)
        print(f"| {work['name']} | {cells} | {min(theirs) / ours:.2f} |")


if __name__ == "__main__":
    main()
