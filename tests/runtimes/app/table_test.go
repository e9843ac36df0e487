package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
)

// Row i of counting.npy is [2i, 2i+1].
func TestTable(t *testing.T) {
	config := wazero.NewModuleConfig().WithStartFunctions("_initialize")
	wasm := must(os.ReadFile("../../dist/wasm-gather.wasm"))
	module := must(wazero.NewRuntime(t.Context()).InstantiateWithConfig(t.Context(), wasm, config))
	file := must(os.OpenFile("counting.npy", os.O_RDWR, 0))
	size := must(file.Stat()).Size()
	table := must(Open(module, file, size, ""))

	gives := func(wanted string) func(any, error) {
		return func(result any, err error) {
			if got := fmt.Sprintln(result, err); !strings.Contains(got, wanted) {
				t.Errorf("got %s, wanted %s", got, wanted)
			}
		}
	}
	gives("[] <nil>")(table.Lookup(nil))
	gives("[20 22 6 7] <nil>")(table.Pool([]int64{1, 9, 3}, []int64{0, 2}, 1))
	gives("[18 19 6 7] <nil>")(table.Pool([]int64{1, 9, 3}, []int64{0, 2}, 2))
	gives("[{9999 19998} {9998 19996}] <nil>")(table.Search([]float32{1, 0}, 2, 1))
	gives("[{5 1} {4 5}] <nil>")(table.Search([]float32{10, 10}, 2, 2))

	gives("index 10000 at position 0")(table.Lookup([]int64{10_000}))
	gives("width 2")(table.Search([]float32{1}, 2, 0))
	gives("no tensor is named")(Open(module, file, size, "other"))
	gives("<nil>")(nil, file.Truncate(1000))
	gives("EOF")(table.Lookup([]int64{9000}))
	table.Close()
	if used := table.call("memory_used"); used != 0 {
		t.Errorf("%d bytes are in use", used)
	}
}
