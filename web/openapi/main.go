// Openapi prints the API's document, from which the web app's types are generated.
package main

import (
	"fmt"
	"log"

	"tidebreak/internal/api"
)

func main() {
	document, err := api.Document()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", document)
}
