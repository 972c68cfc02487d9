package main

import (
	"bytes"
	"encoding/base64"
	"encoding/csv"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/stellar/go-stellar-sdk/strkey"
	"github.com/stellar/go-stellar-sdk/xdr"
)

// StellarIndex's method: link the ledgers, check the event census, list the shapes, then unmarshal
// what each source reads and compare row counts per ledger with the served tables. No value is compared.

type link struct {
	Ledger   uint32 `parquet:"ledger_seq"`
	Hash     string `parquet:"ledger_hash"`
	Previous string `parquet:"prev_hash"`
	Events   uint32 `parquet:"soroban_event_count"`
}

type lake interface {
	links() []link
	parts() int
	// scan feeds one part of the lake to the tally.
	scan(part int, t *tally)
}

type cell struct {
	target string
	ledger uint32
}

type shape struct{ contract, symbol string }

type tally struct {
	owners  map[string]string
	router  []byte
	rows    map[cell]int64
	shapes  map[shape]bool
	events  int64
	decoder *xdr.BytesDecoder
	scratch []byte
}

func number(text string) uint32 { return uint32(must(strconv.ParseUint(text, 10, 32))) }

func verify(location, served, curated string, first, last uint32) counts {
	var source lake
	if strings.HasPrefix(location, "http://") {
		source = clickhouseLake{location, first, last}
	} else {
		source = openParquetLake(location)
	}
	owners, router := readGate(curated, served)
	tallies := make([]*tally, source.parts())
	var servedRows map[cell]int64
	inParallel(len(tallies)+1, func(i int) counts {
		if i == 0 {
			servedRows = countServed(served)
			return nil
		}
		t := &tally{owners: owners, router: router, decoder: xdr.NewBytesDecoder()}
		t.rows, t.shapes, tallies[i-1] = map[cell]int64{}, map[shape]bool{}, t
		source.scan(i-1, t)
		return nil
	})

	result, shapes, unseenEvents := counts{"findings": 0}, map[shape]bool{}, int64(0)
	for _, t := range tallies {
		maps.Copy(shapes, t.shapes)
		unseenEvents -= t.events
		for key, rows := range t.rows {
			result["rows"] += rows
			servedRows[key] -= rows
		}
	}
	links := source.links()
	for i, ledger := range links {
		unseenEvents += int64(ledger.Events)
		if ledger.Ledger != first+uint32(i) || i > 0 && ledger.Previous != links[i-1].Hash {
			result["findings"]++
		}
	}
	if len(links) != int(last-first+1) || unseenEvents != 0 {
		result["findings"]++
	}
	for _, surplus := range servedRows {
		if surplus != 0 {
			result["findings"]++
		}
	}
	result["shapes"] = int64(len(shapes))
	return result
}

func readGate(curated, served string) (owners map[string]string, router []byte) {
	owners = map[string]string{}
	for _, row := range must(csv.NewReader(must(os.Open(curated))).ReadAll())[1:] {
		owners[row[1]] = row[0]
		if row[0] == "soroswap-router" {
			router = strkey.MustDecode(strkey.VersionByteContract, row[1])
		}
	}
	type pair struct {
		ID string `parquet:"pair_strkey"`
	}
	for _, row := range must(parquet.ReadFile[pair](filepath.Join(served, "soroswap_pairs.parquet"))) {
		owners[row.ID] = "soroswap"
	}
	return owners, router
}

func countServed(served string) map[cell]int64 {
	rows := map[cell]int64{}
	trades := openParquet(served, "trades")
	for _, group := range trades.RowGroups() {
		sources := texts(group, "source")
		for i, ledger := range integers(group, "ledger") {
			rows[cell{string(sources[i]), uint32(ledger)}]++
		}
	}
	for _, name := range []string{"sep41_transfers", "sep41_supply_events", "aquarius_reserves", "soroswap_router_swaps"} {
		for _, group := range openParquet(served, name).RowGroups() {
			for _, ledger := range integers(group, "ledger") {
				rows[cell{name, uint32(ledger)}]++
			}
		}
	}
	return rows
}

func (t *tally) unmarshal(text []byte, value xdr.DecoderFrom) {
	t.scratch = must(base64.StdEncoding.AppendDecode(t.scratch[:0], text))
	must(t.decoder.DecodeBytes(value, t.scratch))
}

func (t *tally) addTradeResult(ledger uint32, text []byte) {
	var result xdr.OperationResult
	t.unmarshal(text, &result)
	for _, atom := range claimAtoms(result) {
		if atom.AmountSold() > 0 && atom.AmountBought() > 0 && !atom.AssetSold().Equals(atom.AssetBought()) {
			t.rows[cell{"sdex", ledger}]++
		}
	}
}

func (t *tally) addCall(ledger uint32, text []byte) {
	var body xdr.OperationBody
	t.unmarshal(text, &body)
	call := body.InvokeHostFunctionOp.HostFunction.InvokeContract
	if call != nil && bytes.Equal(call.ContractAddress.ContractId[:], t.router) {
		t.rows[cell{"soroswap_router_swaps", ledger}]++
	}
}

// addEvent knows the events of the workload's sources.
func (t *tally) addEvent(ledger uint32, owner string, topicTexts [][]byte, dataText []byte) {
	var data xdr.ScVal
	topics := make([]xdr.ScVal, len(topicTexts))
	for i, text := range topicTexts {
		t.unmarshal(text, &topics[i])
	}
	t.unmarshal(dataText, &data)
	switch name := topics[0].String(); {
	case owner == "aquarius" && name == "update_reserves":
		t.rows[cell{"aquarius_reserves", ledger}] += int64(len(*data.MustVec()))
	case owner == "aquarius" && name == "trade",
		owner == "soroswap" && topics[1].String() == "swap",
		owner == "phoenix" && name == "swap" && topics[1].String() == "sender":
		t.rows[cell{owner, ledger}]++
	case strings.HasPrefix(owner, "sep41") && name == "transfer":
		t.rows[cell{"sep41_transfers", ledger}]++
	case strings.HasPrefix(owner, "sep41") && (name == "mint" || name == "burn" || name == "clawback"):
		t.rows[cell{"sep41_supply_events", ledger}]++
	}
}

const callType = "OperationTypeInvokeHostFunction"

var tradeTypes = map[string]bool{
	"OperationTypeManageSellOffer": true, "OperationTypeManageBuyOffer": true,
	"OperationTypeCreatePassiveSellOffer":   true,
	"OperationTypePathPaymentStrictReceive": true, "OperationTypePathPaymentStrictSend": true,
}
