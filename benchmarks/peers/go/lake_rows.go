package main

import (
	"bytes"

	"github.com/stellar/go-stellar-sdk/ingest"
	"github.com/stellar/go-stellar-sdk/network"
	"github.com/stellar/go-stellar-sdk/strkey"
	"github.com/stellar/go-stellar-sdk/xdr"
)

type ledgerRow struct {
	Sequence         int64  `parquet:"ledger_sequence"`
	Hash             []byte `parquet:"ledger_hash"`
	PreviousHash     []byte `parquet:"previous_hash"`
	CloseTime        int64  `parquet:"close_time"`
	ProtocolVersion  int32  `parquet:"protocol_version"`
	Header           []byte `parquet:"header_xdr"`
	TransactionCount int32  `parquet:"transaction_count"`
	OperationCount   int32  `parquet:"operation_count"`
	EventCount       int32  `parquet:"event_count"`
	TradeCount       int32  `parquet:"trade_count"`
	HasClassicEvents bool   `parquet:"has_classic_events"`
	IsSorobanOnly    bool   `parquet:"is_soroban_only"`
}

type transactionRow struct {
	Sequence     int64  `parquet:"ledger_sequence"`
	Index        int32  `parquet:"tx_index"`
	Hash         []byte `parquet:"tx_hash"`
	IsSuccessful bool   `parquet:"is_successful"`
	Envelope     []byte `parquet:"envelope_xdr"`
	Result       []byte `parquet:"result_xdr"`
	// With an optional slice, parquet-go writes some nulls as empty values.
	ReturnValue *[]byte `parquet:"return_value_xdr"`
}

type eventRow struct {
	Sequence   int64    `parquet:"ledger_sequence"`
	TxIndex    int32    `parquet:"tx_index"`
	TxHash     []byte   `parquet:"tx_hash"`
	OpIndex    int32    `parquet:"op_index"`
	EventIndex int32    `parquet:"event_index"`
	ContractID string   `parquet:"contract_id,optional,dict"`
	Type       int32    `parquet:"event_type"`
	Topics     [][]byte `parquet:"topics_xdr,list"`
	Data       []byte   `parquet:"data_xdr"`
}

type keyRow struct {
	Sequence   int64  `parquet:"ledger_sequence"`
	TxHash     []byte `parquet:"tx_hash"`
	OpIndex    int32  `parquet:"op_index"`
	ContractID string `parquet:"contract_id"`
	Key        []byte `parquet:"key_xdr"`
}

// lakeRows holds one ledger's rows. They alias its bytes, and their slices are reused for the next.
type lakeRows struct {
	ledger       ledgerRow
	transactions []transactionRow
	events       []eventRow
	keys         []keyRow
	strkeys      map[xdr.ContractId]string
}

func newLakeRows() *lakeRows { return &lakeRows{strkeys: map[xdr.ContractId]string{}} }

func (r *lakeRows) read(meta xdr.LedgerCloseMetaView) {
	header := must(meta.LedgerHeader()).MustHeader()
	applied := must(ingest.LedgerTransactionViewRange(meta, 0, 0, network.PublicNetworkPassphrase))
	r.transactions, r.events, r.keys = r.transactions[:0], r.events[:0], r.keys[:0]
	r.ledger = ledgerRow{
		Sequence: int64(must(meta.LedgerSequence())), CloseTime: must(meta.LedgerCloseTime()),
		Hash: must(meta.LedgerHash()), PreviousHash: must(meta.PreviousLedgerHash()),
		ProtocolVersion: int32(header.MustLedgerVersion().MustValue()), Header: header.MustRaw(),
		TransactionCount: int32(len(applied)), HasClassicEvents: len(applied) == 0,
	}
	for i := range applied {
		tx := &applied[i]
		row := transactionRow{r.ledger.Sequence, int32(i), tx.Hash[:], tx.Successful, tx.Envelope, tx.Result, nil}
		operations := xdr.TransactionEnvelopeView(tx.Envelope).MustTransaction().MustOperations()
		r.ledger.OperationCount += int32(operations.MustCount())
		r.ledger.HasClassicEvents = r.ledger.HasClassicEvents || len(tx.TransactionEvents) > 0
		if tx.Successful {
			viewTrades(tx.Result, func(sold, bought int64) {
				if sold != 0 || bought != 0 {
					r.ledger.TradeCount++
				}
			})
			r.readEvents(row, tx.ContractEvents)
			if operations.MustAt(0).MustBody().MustType() == xdr.OperationTypeInvokeHostFunction {
				row.ReturnValue = new(r.readCall(row, xdr.TransactionMetaView(tx.Meta).MustV4()))
			}
		}
		r.transactions = append(r.transactions, row)
	}
}

func (r *lakeRows) readEvents(tx transactionRow, byOperation [][][]byte) {
	for opIndex, events := range byOperation {
		for eventIndex, raw := range events {
			event := xdr.ContractEventView(raw)
			row := eventRow{Sequence: tx.Sequence, TxIndex: tx.Index, TxHash: tx.Hash}
			row.OpIndex, row.EventIndex, row.Type = int32(opIndex), int32(eventIndex), int32(event.MustType().MustValue())
			if id, present := event.MustContractId().MustUnwrap(); present {
				row.ContractID = r.strkey(xdr.ContractId(id.MustRaw()))
			}
			body := must(event.MustBody().MustV0().Fields())
			row.Topics, row.Data = make([][]byte, 0, body.Topics.MustCount()), body.Data
			for _, topic := range body.Topics.MustAll() {
				row.Topics = append(row.Topics, topic)
			}
			if row.Type == int32(xdr.ContractEventTypeContract) && row.ContractID != "" && len(row.Topics) > 0 {
				r.ledger.EventCount++
			}
			r.events = append(r.events, row)
		}
	}
}

// readCall notes the String keys whose value the call changed, and returns what it returned.
func (r *lakeRows) readCall(tx transactionRow, meta xdr.TransactionMetaV4View) []byte {
	var before []byte
	for change := range meta.MustOperations().MustAt(0).MustChanges().MustIter() {
		kind := change.MustType()
		if kind == xdr.LedgerEntryChangeTypeLedgerEntryRemoved {
			continue
		}
		// Every other arm holds a LedgerEntry after the 4-byte tag.
		data := xdr.LedgerEntryView(change[4:]).MustData()
		if data.MustType() != xdr.LedgerEntryTypeContractData {
			continue
		}
		entry := must(data.MustContractData().Fields())
		isChanged := kind == xdr.LedgerEntryChangeTypeLedgerEntryCreated ||
			kind == xdr.LedgerEntryChangeTypeLedgerEntryUpdated && !bytes.Equal(before, entry.Val)
		if isChanged && entry.Key.MustType() == xdr.ScValTypeScvString {
			contract := r.strkey(xdr.ContractId(entry.Contract.MustContractId().MustRaw()))
			r.keys = append(r.keys, keyRow{tx.Sequence, tx.Hash, 0, contract, entry.Key})
		}
		before = entry.Val
	}
	soroban, _ := meta.MustSorobanMeta().MustUnwrap()
	value, _ := soroban.MustReturnValue().MustUnwrap()
	return value.MustRaw()
}

func (r *lakeRows) strkey(id xdr.ContractId) string {
	text, known := r.strkeys[id]
	if !known {
		text = strkey.MustEncode(strkey.VersionByteContract, id[:])
		r.strkeys[id] = text
	}
	return text
}
