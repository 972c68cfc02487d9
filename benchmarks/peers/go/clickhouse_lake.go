package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
)

const ledgersPerQuery = 1000

// clickhouseLake leaves filters and joins to the server. Its url names the database.
type clickhouseLake struct {
	url         string
	first, last uint32
}

// query visits tab-separated rows. Hex, base64 and strkeys need no unescaping.
func (l clickhouseLake) query(statement string, visit func(cells [][]byte)) {
	request := must(http.NewRequest(http.MethodPost, l.url, strings.NewReader(statement+" FORMAT TabSeparated")))
	request.SetBasicAuth("default", os.Getenv("CLICKHOUSE_PASSWORD"))
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		log.Fatalf("%s", must(io.ReadAll(response.Body)))
	}
	lines := bufio.NewScanner(response.Body)
	lines.Buffer(make([]byte, 1<<20), 1<<24)
	var cells [][]byte
	for lines.Scan() {
		cells = slices.AppendSeq(cells[:0], bytes.SplitSeq(lines.Bytes(), []byte{'\t'}))
		visit(cells)
	}
	check(lines.Err())
}

func (l clickhouseLake) links() (links []link) {
	statement := "select ledger_seq, ledger_hash, prev_hash, soroban_event_count from ledgers final order by 1"
	l.query(statement, func(c [][]byte) {
		links = append(links, link{number(string(c[0])), string(c[1]), string(c[2]), number(string(c[3]))})
	})
	return links
}

func (l clickhouseLake) parts() int { return int(l.last-l.first)/ledgersPerQuery + 1 }

func (l clickhouseLake) scan(part int, t *tally) {
	// A session runs one query at a time.
	l.url += fmt.Sprintf("&session_id=peer-%d", part)
	first := l.first + uint32(part)*ledgersPerQuery
	inRange := fmt.Sprintf("ledger_seq between %d and %d", first, first+ledgersPerQuery-1)
	applied := fmt.Sprintf(`from operations final where %[1]s and (ledger_seq, tx_index) in
		(select ledger_seq, tx_index from transactions final where %[1]s and successful = 1)`, inRange)

	l.query(fmt.Sprintf(`select ledger_seq, result_xdr from operation_results final where %s and
		(tx_hash, op_index) in (select tx_hash, op_index %s and op_type in %s)`, inRange, applied, keyList(tradeTypes),
	), func(c [][]byte) { t.addTradeResult(number(string(c[0])), c[1]) })

	l.query(fmt.Sprintf("select ledger_seq, body_xdr %s and op_type = '%s'", applied, callType),
		func(c [][]byte) { t.addCall(number(string(c[0])), c[1]) })

	l.query("select contract_id, topic_0_sym, count() from contract_events final where "+inRange+" group by 1, 2",
		func(c [][]byte) {
			t.shapes[shape{string(c[0]), string(c[1])}] = true
			t.events += int64(number(string(c[2])))
		})

	l.query(fmt.Sprintf(`select ledger_seq, contract_id, arrayStringConcat(topics_xdr, ','), data_xdr
		from contract_events final where %s and contract_id in %s`, inRange, keyList(t.owners),
	), func(c [][]byte) {
		t.addEvent(number(string(c[0])), t.owners[string(c[1])], bytes.Split(c[2], []byte{','}), c[3])
	})
}

func keyList[V any](set map[string]V) string {
	return "('" + strings.Join(slices.Collect(maps.Keys(set)), "', '") + "')"
}
