package gateway

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"sync"
)

// transferHeader carries a sealed [transfer].
const transferHeader = "Foundry-Transfer"

// A transfer is how GitHub has said to move one object. Its address and headers
// are credentials, so the sandbox holds it only sealed, and the gateway not at all.
type transfer struct {
	Verb   lfsVerb
	Object lfsPointer
	URL    string
	Header map[string]string
}

// sealer lasts as long as the process. After a restart git-lfs is refused once, and asks for a new batch.
var sealer = sync.OnceValue(func() cipher.AEAD {
	key := make([]byte, 32)
	rand.Read(key)
	block, _ := aes.NewCipher(key) // Neither fails for a key of this size.
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
})

// scope is whom a sealed transfer is good for.
func (h *handler) scope(repository string) []byte { return fmt.Append(nil, h.task, " ", repository) }

func (h *handler) seal(repository string, t transfer) string {
	plain, _ := json.Marshal(t) // It has only strings and numbers.
	return base64.RawURLEncoding.EncodeToString(sealer().Seal(nil, nil, plain, h.scope(repository)))
}

func (h *handler) unseal(repository, text string) (t transfer, err error) {
	sealed, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil {
		return t, err
	}
	plain, err := sealer().Open(nil, nil, sealed, h.scope(repository))
	if err != nil {
		return t, err
	}
	err = json.Unmarshal(plain, &t)
	return t, err
}

// serveTransfer streams one object. Of the sandbox's request only an upload's bytes go on.
func (h *handler) serveTransfer(w http.ResponseWriter, r *http.Request, repository string) error {
	t, err := h.unseal(repository, r.Header.Get(transferHeader))
	if err != nil {
		return refusef(http.StatusForbidden, "Foundry does not know this Git LFS transfer. Try again.")
	}
	exchange, err := h.admitLFS(r.Context(), repository, t.Verb)
	if err != nil {
		return err
	}
	request, err := exchange.storageRequest(r, t)
	if err != nil {
		return err
	}
	if t.Verb == upload {
		if err := h.chargeUpload(r.Context(), t.Object.Size); err != nil {
			return err
		}
	}
	// Storage may redirect. The client then keeps Authorization from other hosts.
	response, err := (&http.Client{Transport: h.transport}).Do(request)
	if err != nil {
		// The outer error quotes the signed address.
		return refusef(http.StatusBadGateway, "Foundry cannot reach GitHub's LFS storage at %s (%s). Try again; if it lasts, check the server's network and HTTPS_PROXY.",
			request.URL.Host, exchange.quote(fmt.Sprint(errors.Unwrap(err))))
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		// So may storage's own words.
		return refusef(http.StatusBadGateway, "GitHub's LFS storage failed to %s %s (HTTP %d). Try again later.", t.Verb, t.Object.ID, response.StatusCode)
	}
	if t.Verb == download {
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Length", strconv.FormatInt(t.Object.Size, 10))
		// If this breaks off, git-lfs sees it by the length.
		_, _ = io.CopyN(w, response.Body, t.Object.Size)
	}
	return nil
}

func (e *exchange) storageRequest(r *http.Request, t transfer) (*http.Request, error) {
	address, err := url.Parse(t.URL)
	if err != nil || address.Scheme != "https" && address.Scheme != e.remote.Scheme {
		return nil, refusef(http.StatusBadGateway, "GitHub gave no secure address for the LFS object %s.", t.Object.ID)
	}
	request := &http.Request{Method: http.MethodGet, URL: address, Header: http.Header{}}
	switch t.Verb {
	case download:
	case upload:
		if r.ContentLength != t.Object.Size {
			return nil, refusef(http.StatusBadRequest, "The LFS object %s was announced with %d bytes, and must be sent with as many.", t.Object.ID, t.Object.Size)
		}
		request.Method, request.Body, request.ContentLength = http.MethodPut, io.NopCloser(r.Body), t.Object.Size
		request.Header.Set("Content-Type", "application/octet-stream")
	case verify:
		body, _ := json.Marshal(t.Object) // It has only a string and a number.
		request.Method, request.Body, request.ContentLength = http.MethodPost, io.NopCloser(bytes.NewReader(body)), int64(len(body))
		request.Header = http.Header{"Accept": {lfsContentType}, "Content-Type": {lfsContentType}}
	}
	if address.Scheme == e.remote.Scheme && address.Host == e.remote.Host && len(t.Header) == 0 && address.RawQuery == "" {
		// GitHub itself serves the object, and has signed nothing.
		e.authorize(request)
	}
	for name, value := range t.Header {
		request.Header.Set(name, value)
	}
	return request.WithContext(r.Context()), nil
}
