// Package urltext tells URLs from paths, and makes them fit for messages.
package urltext

import (
	"net/url"
	"regexp"
	"strings"
)

const schemePattern = `[A-Za-z][A-Za-z0-9+.-]*://`

var scheme, schemeAnywhere = regexp.MustCompile("^" + schemePattern), regexp.MustCompile(schemePattern)

// IsURL tells a URL from a path.
func IsURL(address string) bool { return scheme.MatchString(address) }

// Valid reports whether the address is one URL with a host. Any @ after the host is then part of the path or the
// query. A colon without a port is refused, as it is more likely the start of a password.
func Valid(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && !strings.HasSuffix(u.Host, ":")
}

// Redact drops from a URL what may be secret: the user, the password and the query. The URL may be
// malformed, with a password that seems to be a port, a path or a query.
func Redact(address string) string {
	start := scheme.FindString(address)
	if start == "" {
		return address
	}
	rest := address[len(start):]
	query, user := strings.IndexAny(rest+"?", "?#"), strings.LastIndex(rest, "@")
	if head := rest[:query]; Valid(address) && !strings.Contains(head, " ") && !schemeAnywhere.MatchString(head) {
		user = strings.LastIndex(head[:strings.Index(head+"/", "/")], "@")
	}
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

// urlInProse ends at a space or a double quote, and leaves out the punctuation before that.
var urlInProse = regexp.MustCompile(schemePattern + `[^\s"]*[^\s"':;,.)]`)

// RedactAll is Redact for each URL in a message.
func RedactAll(message string) string { return urlInProse.ReplaceAllStringFunc(message, Redact) }
