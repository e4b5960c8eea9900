package reduce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/gridboost/gridboost/internal/sys/urltext"
)

// progressBytes must arrive within each time-out, so that a trickle counts as silence.
const progressBytes = 32 << 10

// remoteFile is a copy on an HTTP server.
type remoteFile struct {
	client    *http.Client
	url, name string
	timeout   time.Duration
	pause     *pause
}

func newClient() *http.Client {
	// HTTP/1 has a connection for each request, so a time-out closes the one that hangs.
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	return &http.Client{CheckRedirect: checkRedirect, Transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, Protocols: &protocols, DisableCompression: true,
		MaxIdleConnsPerHost: 256, IdleConnTimeout: time.Minute,
	}}
}

// checkRedirect keeps a URL's secrets with its server.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	const mostRedirects = 10
	if len(earlier) > mostRedirects {
		return permanentf("it redirects more than %d times", mostRedirects)
	}
	next.Header.Del("Referer") // It would hold the query, which may be a signature.
	if first := earlier[0].URL; next.URL.User == nil && origin(next.URL) == origin(first) {
		next.URL.User = first.User
	}
	return nil
}

// origin names the server of a URL.
func origin(u *url.URL) string { return u.Scheme + "://" + strings.ToLower(u.Host) }

// newRemoteFile adds the file's server to pauses, which has them by origin.
func newRemoteFile(
	client *http.Client, address string, timeout time.Duration, pauses map[string]*pause,
) (*remoteFile, error) {
	name := urltext.Redact(address)
	u, err := url.Parse(address)
	switch {
	case err != nil || !urltext.Valid(address):
		return nil, fmt.Errorf("%s is not a valid URL; write special characters in a password as %%XX", name)
	case u.Scheme != "http" && u.Scheme != "https":
		return nil, fmt.Errorf("%s: a data host must speak http or https", name)
	case u.Path == "":
		name += "/"
	}
	server := origin(u)
	pauses[server] = cmp.Or(pauses[server], new(pause))
	return &remoteFile{client, address, name, timeout, pauses[server]}, nil
}

func (r *remoteFile) stat(ctx context.Context) (version, error) {
	return r.get(ctx, make([]byte, 1), 0, nil)
}

func (r *remoteFile) read(ctx context.Context, p []byte, offset int64, expected version) error {
	_, err := r.get(ctx, p, offset, &expected)
	return err
}

func (r *remoteFile) get(ctx context.Context, p []byte, offset int64, expected *version) (version, error) {
	if err := r.pause.check(); err != nil {
		return version{}, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(r.timeout, func() { cancel(fmt.Errorf("it was silent for %v", r.timeout)) })
	defer silence.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.url, nil)
	if err != nil {
		return version{}, withoutURL(err)
	}
	span := fmt.Sprintf("%d-%d", offset, offset+int64(len(p))-1)
	request.Header.Set("Range", "bytes="+span)
	request.Header.Set("Accept-Encoding", "identity")
	response, err := r.client.Do(request)
	if err != nil {
		return version{}, cmp.Or(context.Cause(ctx), withoutURL(err))
	}
	body := response.Body
	defer body.Close()
	if err := r.pause.observe(response); err != nil {
		return version{}, err
	}
	v, err := checkResponse(response, span, expected)
	if err != nil {
		return v, err
	}
	arrived := 0
	for piece := range slices.Chunk(p, progressBytes) {
		silence.Reset(r.timeout)
		n, err := io.ReadFull(body, piece)
		if arrived += n; err != nil {
			return v, cmp.Or(context.Cause(ctx), fmt.Errorf("it sent a short body, %d of %d bytes", arrived, len(p)))
		}
	}
	// Reading to the end also frees the connection for the next request.
	if n, _ := body.Read(make([]byte, 1)); n > 0 {
		return v, permanentf("it sent more than the bytes %s that were asked for", span)
	}
	return v, nil
}

func checkResponse(response *http.Response, span string, expected *version) (version, error) {
	header, status := response.Header, response.StatusCode
	v := version{stamp: cmp.Or(header.Get("ETag"), header.Get("Last-Modified"))}
	encoding, sent := header.Get("Content-Encoding"), header.Get("Content-Range")
	switch {
	case status >= 500 || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests:
		return v, fmt.Errorf("it answered %d %s", status, http.StatusText(status))
	case status == http.StatusRequestedRangeNotSatisfiable && expected != nil:
		return v, errChanged
	case status == http.StatusRequestedRangeNotSatisfiable || status == http.StatusOK && response.ContentLength == 0:
		return v, permanentf("the file is empty")
	case status != http.StatusOK && status != http.StatusPartialContent:
		return v, permanentf("it answered %d %s", status, http.StatusText(status))
	case encoding != "" && !strings.EqualFold(encoding, "identity"):
		return v, permanentf("the server compresses the file (Content-Encoding %q), so ranges of it cannot be read",
			encoding)
	case status == http.StatusOK:
		return v, permanentf("the server ignores range requests (it answered 200, not 206)")
	}
	_, err := fmt.Sscanf(sent, "bytes "+span+"/%d", &v.size)
	switch {
	case err != nil || v.size < 1:
		return v, permanentf("it sent the Content-Range %q when asked for the bytes %s", sent, span)
	case expected != nil && v != *expected:
		return v, errChanged
	}
	return v, nil
}

// withoutURL keeps the cause alone, as the URL may hold secrets.
func withoutURL(err error) error {
	if outer, wraps := errors.AsType[*url.Error](err); wraps {
		err = outer.Err
	}
	if outer, wraps := errors.AsType[*net.OpError](err); wraps {
		err = outer.Err
	}
	if strings.HasPrefix(err.Error(), "failed to parse Location") { // This error has no type, and quotes the URL.
		return permanentf("it redirects to an invalid URL")
	}
	if errors.Is(err, io.EOF) {
		return errors.New("it closed the connection without an answer")
	}
	return err
}
