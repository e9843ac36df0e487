"""Times the example host on the files that run.mjs wrote, in turns with what it is compared to.

Reading goes from the system's cache into a buffer that is used again, which is the least that it costs.
"""

import json
import sys
from collections.abc import Callable
from contextlib import closing
from io import FileIO
from pathlib import Path

import numpy as np
from race import Array, Turn, Workload, race, upload_table
from resident import Library
from table import Table

K, COSINE, SCATTERED_ROWS = 10, 0, 4096


def repeated(call: Callable[[], object]) -> Turn:
    return lambda calls: [call() for _ in range(calls)]


def resident_search(module: str, work: Workload, query: Array) -> Callable[[], Array]:
    wg = Library(module)
    data = np.fromfile(f"{work['file']}.data", np.uint8)
    scales = np.fromfile(f"{work['file']}.scales", np.float32) if "quant" in work else data[:0]
    table, vector = upload_table(wg, work, data, scales), wg.tensor(query)

    def search() -> Array:
        with wg.scope():
            found = wg.own("search", "search_new", table, vector, 0, COSINE, K)
            wg.check(wg.call("search_run", found, table))
            return wg.view(wg.call("tensor_data", wg.call("search_ids", found)), "int32", K).copy()

    return search


def measure(module: str, work: Workload) -> list[float]:
    """Milliseconds to read the file, to search it resident, to search the file, and to look up."""
    path = f"{work['file']}.safetensors"
    buffer = bytearray(Path(path).stat().st_size)
    with closing(Table(module, path)) as table, FileIO(path) as file:
        query = table.lookup(2332)
        ids = np.random.default_rng(0).choice(table.rows, SCATTERED_ROWS, replace=False)
        in_memory = resident_search(module, work, query)
        np.testing.assert_array_equal(table.search(query, K)["id"], in_memory())
        calls: list[Callable[[], object]] = [
            lambda: (file.seek(0), file.readinto(buffer)),
            in_memory,
            lambda: table.search(query, K),
            lambda: table.lookup(ids),
        ]
        return [microseconds / 1000 for microseconds in race([repeated(call) for call in calls])]


def main() -> None:
    module, manifest = sys.argv[1:]
    print("\nmilliseconds a call\n")
    searches = "read | search resident | search the file | file ÷ (read + resident)"
    print(f"| table | MB | {searches} | look up {SCATTERED_ROWS} rows |")
    print("| --- |" + " ---: |" * 6)
    for work in json.loads(Path(manifest).read_text("utf-8")):
        read, resident, search, lookup = measure(module, work)
        megabytes = Path(f"{work['file']}.safetensors").stat().st_size / 1e6
        times = f"{read:.1f} | {resident:.1f} | {search:.1f} | {search / (read + resident):.2f}"
        print(f"| {work['name']} | {megabytes:.0f} | {times} | {lookup:.1f} |")


main()
