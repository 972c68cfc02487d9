// Command peers does the product's jobs on the official Go SDK. Each prints its counts as JSON.
package main

import (
	"encoding/json"
	"log"
	"os"
	"runtime/debug"
)

const usage = `usage:
  peers extract-decode|extract-views FRAMES
  peers load GALEXIE_DIR LAKE_DIR
  peers verify LAKE_DIR|CLICKHOUSE_URL SERVED_DIR CURATED_CSV FIRST LAST`

type counts map[string]int64

func (c counts) add(other counts) {
	for name, value := range other {
		c[name] += value
	}
}

func main() {
	// A batch job has memory to spare, and the default setting spends much of its time collecting.
	debug.SetGCPercent(800)
	args := os.Args[1:]
	var result counts
	switch {
	case len(args) == 2 && args[0] == "extract-decode":
		result = extract(args[1], decodeLedger)
	case len(args) == 2 && args[0] == "extract-views":
		result = extract(args[1], viewLedger)
	case len(args) == 3 && args[0] == "load":
		result = load(args[1], args[2])
	case len(args) == 6 && args[0] == "verify":
		result = verify(args[1], args[2], args[3], number(args[4]), number(args[5]))
	default:
		log.Fatal(usage)
	}
	check(json.NewEncoder(os.Stdout).Encode(result))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
