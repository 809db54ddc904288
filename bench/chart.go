//go:build linux

package main

import (
	"errors"
	"fmt"
	"html"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// charted names the rows of the published table that the chart shows.
var charted = []string{"start to the first request", "200 steps, median time a step", "one answer, peak memory", "200 steps, peak memory"}

// chart draws the first table of a Markdown page as SVG: a group of bars for each row, without the floor.
func chart(page string, out io.Writer) error {
	rows := map[string][]string{}
	for _, found := range slices.Backward(regexp.MustCompile(`(?m)^\|(.*)\|$`).FindAllStringSubmatch(page, -1)) {
		cells := strings.Split(found[1], "|")
		rows[strings.TrimSpace(cells[0])] = cells[1:]
	}
	const peers, width, height, longest = 3, 380, 112, 170
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="13" fill="#222">`+"\n", 2*width, 2*height+12)
	svg.WriteString(`<rect width="100%" height="100%" fill="#fff"/>` + "\n")
	for i, name := range charted {
		if len(rows[name]) < peers || len(rows[""]) < peers {
			return errors.New("the page's table lacks the row " + name)
		}
		var values []float64
		for _, cell := range rows[name][:peers] {
			digits, _, _ := strings.Cut(strings.TrimSpace(cell), " ")
			value, err := strconv.ParseFloat(strings.ReplaceAll(digits, ",", ""), 64)
			if err != nil {
				return err
			}
			values = append(values, value)
		}
		x, y := 16+i%2*width, 28+i/2*height
		fmt.Fprintf(&svg, `<text x="%d" y="%d" font-weight="bold">%s</text>`+"\n", x, y, name)
		for peer, value := range values {
			top, length, colour := y+12+peer*24, int(longest*value/slices.Max(values)), "#aab"
			if peer == 0 {
				colour = "#0a7b83"
			}
			fmt.Fprintf(&svg, `<text x="%d" y="%d">%s</text><rect x="%d" y="%d" width="%d" height="16" fill="%s"/><text x="%d" y="%[2]d">%[9]s</text>`+"\n",
				x, top+13, html.EscapeString(strings.TrimSpace(rows[""][peer])), x+104, top, length, colour, x+110+length, html.EscapeString(strings.TrimSpace(rows[name][peer])))
		}
	}
	_, err := io.WriteString(out, svg.String()+"</svg>\n")
	return err
}
