package files

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var errBinary = errors.New(`it is a binary file, not text. (Only if it is UTF-16 without a byte order mark, pass encoding "utf-16le")`)

// A charset is how a file's text is stored. It is never guessed, since guessing
// garbles ordinary UTF-8.
type charset struct {
	name string
	encoding.Encoding
}

var plainUTF8 = charset{"UTF-8", encoding.Nop}

// marked holds the charsets that a byte order mark announces.
var marked = []struct {
	mark string
	charset
}{
	{"\xef\xbb\xbf", charset{"UTF-8", unicode.UTF8BOM}},
	{"\xff\xfe", charset{"UTF-16", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)}},
	{"\xfe\xff", charset{"UTF-16", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)}},
}

func charsetNamed(name string) (charset, error) {
	if name == "" {
		return plainUTF8, nil
	}
	e, err := htmlindex.Get(strings.Replace(strings.ToLower(name), "latin-", "latin", 1))
	switch {
	case err != nil, e == encoding.Replacement:
		return charset{}, fmt.Errorf("%q is not a known encoding. Use a name such as windows-1252, iso-8859-2, shift_jis, gbk or utf-16le.", name)
	case e == unicode.UTF8:
		return plainUTF8, nil
	}
	return charset{name, e}, nil
}

// of returns the charset that data is in: c, unless a byte order mark says otherwise.
func (c charset) of(data []byte) charset {
	for _, m := range marked {
		if bytes.HasPrefix(data, []byte(m.mark)) {
			return m.charset
		}
	}
	return c
}

// decodeLeniently lets through what isn't valid.
func (c charset) decodeLeniently(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(c.NewDecoder()), data) // Decoders replace; they don't fail.
	return string(text)
}

func (c charset) decode(data []byte) (string, error) {
	text := c.decodeLeniently(data)
	c = c.of(data)
	switch {
	case strings.ContainsRune(text, 0):
		return "", errBinary
	case !utf8.ValidString(text), strings.Contains(text, "\uFFFD") && !c.restores(text, data):
		return "", fmt.Errorf(`it is not valid %s. If it is text in another encoding, name that with the encoding argument, such as "windows-1252" or "shift_jis"`, c.name)
	}
	return text, nil
}

func (c charset) encode(text string) ([]byte, error) {
	data, err := c.NewEncoder().Bytes([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("the new text has a character that %s lacks", c.name)
	}
	return data, nil
}

// restores reports whether text encodes to exactly data.
func (c charset) restores(text string, data []byte) bool {
	encoded, err := c.encode(text)
	return err == nil && bytes.Equal(encoded, data)
}
