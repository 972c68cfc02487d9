package main

import (
	"encoding/binary"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/stellar/go-stellar-sdk/ingest"
	"github.com/stellar/go-stellar-sdk/xdr"
)

type totals struct{ trades, sold, events, topics int64 }

func (t *totals) addTrade(sold, bought int64) {
	if sold != 0 || bought != 0 {
		t.trades++
		t.sold += sold
	}
}

// extract reads a file of LedgerCloseMeta values, each after its 4-byte length.
func extract(path string, read func([]byte, *totals)) counts {
	file := must(os.Open(path))
	size := int(must(file.Stat()).Size())
	frames := must(syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ, syscall.MAP_SHARED))
	var t totals
	started := time.Now()
	for len(frames) > 0 {
		end := 4 + binary.BigEndian.Uint32(frames)
		read(frames[4:end], &t)
		frames = frames[end:]
	}
	return counts{
		"trades": t.trades, "amount_sold": t.sold, "events": t.events, "topics": t.topics,
		"microseconds": time.Since(started).Microseconds(),
	}
}

var decoder = xdr.NewBytesDecoder()

func decodeLedger(frame []byte, t *totals) {
	var ledger xdr.LedgerCloseMeta
	must(decoder.DecodeBytes(&ledger, frame))
	for i := range ledger.CountTransactions() {
		result := ledger.TransactionResultPair(i)
		if !result.Successful() {
			continue
		}
		operations, _ := result.OperationResults()
		for _, operation := range operations {
			for _, atom := range claimAtoms(operation) {
				t.addTrade(int64(atom.AmountSold()), int64(atom.AmountBought()))
			}
		}
		for _, operation := range ledger.TxApplyProcessing(i).V4.Operations {
			for _, event := range operation.Events {
				t.events++
				t.topics += int64(len(event.Body.V0.Topics))
			}
		}
	}
}

func viewLedger(frame []byte, t *totals) {
	applied := slices.DeleteFunc(must(ingest.ExtractLedgerTxParts(frame)), func(tx ingest.LedgerTxParts) bool {
		return !must(tx.Result.MustResult().Successful())
	})
	for i, events := range must(ingest.EventsFromTxParts(applied)) {
		viewTrades(applied[i].Result.MustResult(), t.addTrade)
		for _, ofOperation := range events.OperationEvents {
			for _, event := range ofOperation {
				t.events++
				t.topics += int64(xdr.ContractEventView(event).MustBody().MustV0().MustTopics().MustCount())
			}
		}
	}
}
