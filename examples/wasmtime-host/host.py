"""Tries the hosts beside it: table.py on a table in a file, or else resident.py.

python host.py wasm-gather.wasm [FILE TENSOR ID...]
"""

import sys
from contextlib import closing

from resident import Library, pool_in_memory
from table import Table


def use_memory(module: str) -> None:
    wg = Library(module)
    with wg.scope():
        pool_in_memory(wg)
    print(wg.call("memory_used"), "bytes in use")


def use_file(module: str, path: str, name: str, ids: list[int]) -> None:
    with closing(Table(module, path, name)) as table:
        for row in table.lookup(ids):
            print(row.tolist())
        mean = table.pool(ids)[0]
        print("mean", mean.tolist())
        for id, score in table.search(mean, k=3).tolist():
            print("near", id, score)
    print(table.call("memory_used"), "bytes in use")


match sys.argv[1:]:
    case [module]:
        use_memory(module)
    case [module, path, name, *ids] if ids:
        try:
            use_file(module, path, name, [int(id) for id in ids])
        except (OSError, EOFError, ValueError) as error:
            sys.exit(str(error))
    case _:
        sys.exit(__doc__)
