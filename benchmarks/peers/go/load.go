package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/snappy"
	"github.com/stellar/go-stellar-sdk/xdr"
	"golang.org/x/sync/errgroup"
)

const ledgersPerFile = 250

// inParallel runs the task for 0 to n-1 on every core, and adds up the counts.
func inParallel(n int, task func(int) counts) counts {
	var group errgroup.Group
	var lock sync.Mutex
	total := counts{}
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error {
			part := task(i)
			lock.Lock()
			defer lock.Unlock()
			total.add(part)
			return nil
		})
	}
	check(group.Wait())
	return total
}

func load(galexie, lake string) counts {
	files := must(filepath.Glob(filepath.Join(galexie, "*", "*.xdr.zst")))
	slices.Reverse(files) // Galexie names sort newest first.
	parts := slices.Collect(slices.Chunk(files, ledgersPerFile))
	return inParallel(len(parts), func(i int) counts { return loadPart(parts[i], lake, i) })
}

func loadPart(files []string, lake string, part int) counts {
	ledgers := newTable[ledgerRow](lake, "ledgers", part)
	transactions := newTable[transactionRow](lake, "transactions", part)
	events := newTable[eventRow](lake, "contract_events", part)
	keys := newTable[keyRow](lake, "contract_data_keys", part)
	decompressor := must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false)))
	defer decompressor.Close()

	batch := make([]byte, 0, 4<<20)
	rows := newLakeRows()
	total := counts{}
	for _, file := range files {
		batch = must(decompressor.DecodeAll(must(os.ReadFile(file)), batch[:0]))
		metas := xdr.LedgerCloseMetaBatchView(batch).MustLedgerCloseMetas()
		for meta := range metas.MustIter() {
			rows.read(meta)
			ledgers.write([]ledgerRow{rows.ledger})
			transactions.write(rows.transactions)
			events.write(rows.events)
			keys.write(rows.keys)
			total.add(counts{
				"ledgers": 1, "transactions": int64(len(rows.transactions)), "events": int64(len(rows.events)),
				"operations": int64(rows.ledger.OperationCount), "trades": int64(rows.ledger.TradeCount),
			})
		}
	}
	transactions.close()
	events.close()
	keys.close()
	ledgers.close()
	return total
}

// fastSnappy favours speed, as our LZ4 does. parquet-go's own codec favours size.
type fastSnappy struct{ snappy.Codec }

func (*fastSnappy) Encode(dst, src []byte) ([]byte, error) {
	return s2.EncodeSnappy(dst[:cap(dst)], src), nil
}

type table[Row any] struct {
	file   *os.File
	writer *parquet.GenericWriter[Row]
}

func newTable[Row any](lake, name string, part int) table[Row] {
	check(os.MkdirAll(filepath.Join(lake, name), 0o755))
	file := must(os.Create(filepath.Join(lake, name, fmt.Sprintf("%06d.parquet", part))))
	options := []parquet.WriterOption{parquet.Compression(&fastSnappy{})}
	// Nobody prunes on XDR bytes or hashes.
	for _, column := range parquet.SchemaOf(new(Row)).Columns() {
		if column[0] != "ledger_sequence" {
			options = append(options, parquet.SkipPageBounds(column...))
		}
	}
	return table[Row]{file, parquet.NewGenericWriter[Row](file, options...)}
}

func (t table[Row]) write(rows []Row) { must(t.writer.Write(rows)) }

func (t table[Row]) close() {
	check(t.writer.Close())
	check(t.file.Close())
}
