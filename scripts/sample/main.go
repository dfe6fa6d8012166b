// Command sample prints the demo's task, made from the Go files under the working directory.
package main

import (
	"log"
	"os"

	"condenser/internal/sample"
)

// enoughForTwoCondenses at the default settings and a window of 200k.
const enoughForTwoCondenses = 300_000

func main() {
	log.SetFlags(0)
	body, err := sample.Task(os.DirFS("."), enoughForTwoCondenses)
	if err == nil {
		_, err = os.Stdout.Write(body)
	}
	if err != nil {
		log.Fatal(err)
	}
}
