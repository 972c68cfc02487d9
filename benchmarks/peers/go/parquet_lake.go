package main

import (
	"io"
	"os"
	"path/filepath"

	"github.com/parquet-go/parquet-go"
)

// parquetLake relies on the n-th row group of every table covering the same ledgers.
type parquetLake struct {
	folder                                    string
	transactions, operations, results, events []parquet.RowGroup
}

func openParquet(folder, table string) *parquet.File {
	file := must(os.Open(filepath.Join(folder, table+".parquet")))
	return must(parquet.OpenFile(file, must(file.Stat()).Size(), parquet.ReadBufferSize(1<<20)))
}

func openParquetLake(folder string) parquetLake {
	groups := func(table string) []parquet.RowGroup { return openParquet(folder, table).RowGroups() }
	return parquetLake{
		folder, groups("transactions"), groups("operations"), groups("operation_results"), groups("contract_events"),
	}
}

func (l parquetLake) links() []link {
	return must(parquet.ReadFile[link](filepath.Join(l.folder, "ledgers.parquet")))
}

func (l parquetLake) parts() int { return len(l.transactions) }

func (l parquetLake) scan(part int, t *tally) {
	l.scanOperations(part, t)
	l.scanEvents(l.events[part], t)
}

func (l parquetLake) scanOperations(part int, t *tally) {
	successful := map[[64]byte]bool{}
	hashes := texts(l.transactions[part], "tx_hash")
	for i, flag := range integers(l.transactions[part], "successful") {
		if flag == 1 {
			successful[[64]byte(hashes[i])] = true
		}
	}

	type operation struct {
		hash  [64]byte
		index int32
	}
	trading := map[operation]bool{}
	group := l.operations[part]
	hashes, types, bodies := texts(group, "tx_hash"), texts(group, "op_type"), texts(group, "body_xdr")
	indexes := integers(group, "op_index")
	for i, ledger := range integers(group, "ledger_seq") {
		if tradeTypes[string(types[i])] && successful[[64]byte(hashes[i])] {
			trading[operation{[64]byte(hashes[i]), indexes[i]}] = true
		} else if string(types[i]) == callType && successful[[64]byte(hashes[i])] {
			t.addCall(uint32(ledger), bodies[i])
		}
	}

	group = l.results[part]
	hashes, indexes = texts(group, "tx_hash"), integers(group, "op_index")
	results := texts(group, "result_xdr")
	for i, ledger := range integers(group, "ledger_seq") {
		if trading[operation{[64]byte(hashes[i]), indexes[i]}] {
			t.addTradeResult(uint32(ledger), results[i])
		}
	}
}

func (l parquetLake) scanEvents(group parquet.RowGroup, t *tally) {
	contracts, symbols, data := texts(group, "contract_id"), texts(group, "topic_0_sym"), texts(group, "data_xdr")
	topics, topicCounts := texts(group, "topics_xdr", "list", "element"), integers(group, "topic_count")
	for i, ledger := range integers(group, "ledger_seq") {
		t.events++
		if !t.shapes[shape{string(contracts[i]), string(symbols[i])}] {
			t.shapes[shape{string(contracts[i]), string(symbols[i])}] = true
		}
		if owner, isOwned := t.owners[string(contracts[i])]; isOwned {
			t.addEvent(uint32(ledger), owner, topics[:topicCounts[i]], data[i])
		}
		topics = topics[topicCounts[i]:]
	}
}

func texts(group parquet.RowGroup, path ...string) [][]byte {
	return column(group, path, parquet.Value.ByteArray)
}

func integers(group parquet.RowGroup, path ...string) []int32 {
	return column(group, path, parquet.Value.Int32)
}

// column reads pages directly, which is much faster than assembling rows. Byte values alias the pages.
func column[T any](group parquet.RowGroup, path []string, convert func(parquet.Value) T) []T {
	leaf, _ := group.Schema().Lookup(path...)
	chunk := group.ColumnChunks()[leaf.ColumnIndex]
	pages := chunk.Pages()
	defer pages.Close()
	all := make([]T, 0, chunk.NumValues())
	var values [512]parquet.Value
	for {
		page, err := pages.ReadPage()
		if err == io.EOF {
			return all
		}
		for reader := must(page, err).Values(); err != io.EOF; {
			var n int
			if n, err = reader.ReadValues(values[:]); err != io.EOF {
				check(err)
			}
			for _, value := range values[:n] {
				all = append(all, convert(value))
			}
		}
	}
}
