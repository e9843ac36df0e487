// This tries table.go, which is a whole host of wasm-gather.wasm. It prints some rows of a table,
// their mean, and the rows nearest to that.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strconv"

	"github.com/tetratelabs/wazero"
)

const mean, cosine = 0, 0

func main() {
	log.SetFlags(0)
	if len(os.Args) < 5 {
		log.Fatal("go run . wasm-gather.wasm FILE TENSOR ID...")
	}
	var ids []int64
	for _, word := range os.Args[4:] {
		ids = append(ids, orExit(strconv.ParseInt(word, 10, 64)))
	}

	ctx := context.Background()
	runtime := wazero.NewRuntime(ctx)
	defer runtime.Close(ctx)
	config := wazero.NewModuleConfig().WithStartFunctions("_initialize")
	module := orExit(runtime.InstantiateWithConfig(ctx, orExit(os.ReadFile(os.Args[1])), config))

	file := orExit(os.Open(os.Args[2]))
	defer file.Close()
	table := orExit(Open(module, file, orExit(file.Stat()).Size(), os.Args[3]))

	rows := orExit(table.Lookup(ids))
	for i := range uint64(len(ids)) {
		fmt.Println(rows[i*table.Width:][:table.Width])
	}
	pooled := orExit(table.Pool(ids, []int64{0}, mean))
	fmt.Println("mean", pooled)
	for _, hit := range orExit(table.Search(pooled, 3, cosine)) {
		fmt.Println("near", hit.ID, hit.Score)
	}
	table.Close()
	fmt.Println(table.call("memory_used"), "bytes in use")
}

func orExit[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
