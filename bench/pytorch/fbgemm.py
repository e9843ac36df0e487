"""Native PyTorch's side of the race: makes the tables, and times a turn whenever run.mjs asks."""

import json
import sys
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

import torch

ROWS, WIDTH, BAGS, LENGTH, SETS = 29528, 256, 256, 32, 8
TURN_SECONDS = 0.03
SUM = 0

Bag = Callable[[torch.Tensor], torch.Tensor]


def bags_by_dtype() -> dict[str, tuple[torch.Tensor, Bag]]:
    """Each table, and the quickest way that PyTorch has to sum its bags."""
    floats = torch.rand(ROWS, WIDTH) * 2 - 1
    offsets = torch.arange(0, BAGS * LENGTH, LENGTH, dtype=torch.int32)
    fbgemm = torch.ops.quantized
    eight = fbgemm.embedding_bag_byte_prepack(floats)
    four = fbgemm.embedding_bag_4bit_prepack(floats)
    return {
        "float32": (floats, lambda ids: torch.embedding_bag(floats, ids, offsets, mode=SUM)[0]),
        "rowwise8": (
            eight,
            lambda ids: fbgemm.embedding_bag_byte_rowwise_offsets(eight, ids, offsets),
        ),
        "rowwise4": (
            four,
            lambda ids: fbgemm.embedding_bag_4bit_rowwise_offsets(four, ids, offsets),
        ),
    }


def main() -> None:
    folder = Path(sys.argv[1])
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    torch.manual_seed(1)
    sets = torch.randint(ROWS, (SETS, BAGS * LENGTH), dtype=torch.int32)
    sets.numpy().tofile(folder / "ids")
    bags = bags_by_dtype()
    for dtype, (table, bag) in bags.items():
        table.numpy().tofile(folder / dtype)
        bag(sets[0]).numpy().tofile(folder / f"{dtype}.sums")
    about = {
        "version": torch.__version__,
        "instructions": torch.backends.cpu.get_cpu_capability(),
        "shape": [ROWS, WIDTH],
        "idsShape": [BAGS, LENGTH],
    }
    print(json.dumps(about), flush=True)

    ids = cycle(list(sets))
    for line in sys.stdin:
        _, bag = bags[line.strip()]
        calls, start = 0, time.perf_counter()
        while (seconds := time.perf_counter() - start) < TURN_SECONDS:
            bag(next(ids))
            calls += 1
        print(seconds / calls * 1e6, flush=True)


main()
