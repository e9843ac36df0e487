package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tetratelabs/wazero/api"
)

// Table is a table in one file. Each call reads only the bytes that it needs.
type Table struct {
	Rows, Width, handle uint64
	module              api.Module
	file                io.ReaderAt
}

// Hit is a row that a search has found.
type Hit struct {
	ID    int32
	Score float32
}

// Open finds a table, whose name may be empty if it is the file's only tensor. The tables of one
// instance of wasm-gather.wasm are for one goroutine at a time.
func Open(module api.Module, file io.ReaderAt, size int64, name string) (*Table, error) {
	t := &Table{module: module, file: file}
	if module.ExportedFunction("job_table_open") == nil || t.call("abi_version") != 1 {
		return nil, errors.New("the module is not wasm-gather.wasm with version 1 of the ABI")
	}
	facts, err := ask[uint64](t, "open", []byte(name), uint64(size), uint64(len(name)))
	if err != nil {
		return nil, err
	}
	t.handle, t.Rows, t.Width = facts[0], facts[1], facts[2]
	return t, nil
}

// Lookup gives rows, end to end.
func (t *Table) Lookup(ids []int64) ([]float32, error) {
	return ask[float32](t, "lookup", ids, t.handle)
}

// Pool gives a row for each bag, which starts at its offset in ids. Modes are 0 mean, 1 sum, 2 max.
func (t *Table) Pool(ids, offsets []int64, mode uint64) ([]float32, error) {
	return ask[float32](t, "pool", slices.Concat(offsets, ids), t.handle, uint64(len(offsets)), mode)
}

// Search gives the k best rows. Metrics are 0 cosine, 1 dot, 2 l2.
func (t *Table) Search(query []float32, k, metric uint64) ([]Hit, error) {
	return ask[Hit](t, "search", query, t.handle, metric, k)
}

// Close frees the table, and leaves its file open.
func (t *Table) Close() {
	t.call("tensor_release", t.handle)
	t.handle = 0
}

// ask runs a job, reading each piece that it wants straight to the piece's address.
func ask[Record any](t *Table, verb string, request any, args ...uint64) ([]Record, error) {
	var job uint64
	if address := t.call("request_buffer", uint64(binary.Size(request))); address != 0 {
		must(binary.Encode(t.memory(address), binary.LittleEndian, request))
		job = t.call("job_table_"+verb, args...)
	}
	if job == 0 {
		return nil, t.failure()
	}
	defer t.call("job_release", job)
	for list := t.call("job_next", job); list != 0; list = t.call("job_next", job) {
		pieces := records[struct{ Part, Offset, Length, Address int64 }](t.memory(list))
		for _, p := range pieces {
			into := t.memory(uint64(p.Address))[:p.Length]
			if n, err := t.file.ReadAt(into, p.Offset); n < len(into) {
				return nil, fmt.Errorf("reading %d bytes at %d: %w", p.Length, p.Offset, err)
			}
		}
		t.call("job_supply", job, 0, uint64(len(pieces)))
	}
	if list := t.call("job_finish", job, 0); list != 0 {
		return records[Record](t.memory(list)), nil
	}
	return nil, t.failure()
}

// records copies a list: an int64 count, and so many records.
func records[Record any](list []byte) []Record {
	items := make([]Record, binary.LittleEndian.Uint64(list))
	must(binary.Decode(list[8:], binary.LittleEndian, items))
	return items
}

// call gives an export's i32 result, or 0 if it has none.
func (t *Table) call(name string, args ...uint64) uint64 {
	results := must(t.module.ExportedFunction(name).Call(context.Background(), args...))
	return uint64(uint32(append(results, 0)[0]))
}

// memory gives linear memory from an address on. It is valid until the next call.
func (t *Table) memory(address uint64) []byte {
	rest, _ := t.module.Memory().Read(uint32(address), t.module.Memory().Size()-uint32(address))
	return rest
}

func (t *Table) failure() error {
	message, _, _ := bytes.Cut(t.memory(t.call("error_message")), []byte{0})
	return errors.New(string(message))
}

// must is for what only a bug can make fail: the module reports bad input, and does not trap.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
