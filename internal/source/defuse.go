package source

import (
	"errors"
	"regexp"
	"sync"
)

var ourTags = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)<(\s*/?\s*(?:instructions|source|tidebreak)\b)`) })

// Defused keeps a text from opening or closing our tags. It adds only backslashes, which the check of a quotation passes over.
func Defused(text string) string { return ourTags().ReplaceAllString(text, `<\$1`) }

// DefusedError is for an error that may repeat others' words, such as a sheet's name.
func DefusedError(err error) error {
	if err == nil || !ourTags().MatchString(err.Error()) {
		return err
	}
	return errors.New(Defused(err.Error()))
}
