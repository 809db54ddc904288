// Scriptedmodel serves the scripted model on loopback and prints its base URL,
// for trying Tidebreak without a real one. Package scripted has the language.
package main

import (
	"fmt"
	"log"
	"net"
	"net/http"

	"tidebreak/internal/model/scripted"
)

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s/v1\n", listener.Addr())
	log.Fatal(http.Serve(listener, scripted.Serve(scripted.FromPrompt)))
}
