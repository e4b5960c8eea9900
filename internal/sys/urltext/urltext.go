// Package urltext tells URLs from paths, and makes them fit for messages.
package urltext

import (
	"regexp"
	"strings"
)

const schemePattern = `[A-Za-z][A-Za-z0-9+.-]*://`

var scheme, schemeAnywhere = regexp.MustCompile("^" + schemePattern), regexp.MustCompile(schemePattern)

// IsURL tells a URL from a path.
func IsURL(address string) bool { return scheme.MatchString(address) }

// Redact drops from a URL what may be secret: the user, the password and the query. The URL may be
// malformed, with a password that seems to be a port, a path or a query.
func Redact(address string) string {
	start := scheme.FindString(address)
	if start == "" {
		return address
	}
	rest := address[len(start):]
	query, user := strings.IndexAny(rest+"?", "?#"), strings.LastIndex(rest, "@")
	if user > query {
		return start + "..."
	}
	return start + rest[user+1:query]
}

// RedactWithin is Redact for text such as --data=URL. As a URL's end is uncertain, all that follows counts as its part.
func RedactWithin(text string) string {
	found := schemeAnywhere.FindStringIndex(text)
	if found == nil {
		return text
	}
	return text[:found[0]] + Redact(text[found[0]:])
}
