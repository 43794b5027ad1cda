// Package fakemodel is a scripted language model behind a real HTTP server. It
// speaks the streaming forms of Anthropic Messages, OpenAI Responses and OpenAI
// Chat Completions, so that tests and the demo run the real clients.
//
// It answers 401 to a wrong key, and 400 to what the real APIs refuse: a call
// without a result, a result without a call, an empty text block, a malformed
// call id, reasoning from another API or model. It fails in other ways only
// when told to with [Server.Stage].
package fakemodel

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
)

// API is one of the protocols that a [Server] speaks.
type API string

// The APIs, named by their paths. Anthropic's clients take the server's URL as
// their base URL, and OpenAI's take it with "/v1" added.
const (
	Messages  API = "/v1/messages"
	Responses API = "/v1/responses"
	Chat      API = "/v1/chat/completions"
)

// maxRequestBytes is the limit of Anthropic's API.
const maxRequestBytes = 32 << 20

// protocol is what differs between the APIs.
type protocol interface {
	// key returns the API key that a request carries.
	key(http.Header) string
	// parse returns an error for a body that the real API refuses.
	parse(body []byte) (query, error)
	stream(query, Reply) []event
	errorBody(status int, code, message string) object
	// errorEvent reports a failure of the provider in mid-stream.
	errorEvent(message string) event
}

var protocols = map[API]protocol{Messages: messagesAPI{}, Responses: responsesAPI{}, Chat: chatAPI{}}

// query is a request that has been understood.
type query struct {
	model        string
	conversation Conversation
	// inputTokens is a plausible count.
	inputTokens int
	// wantsUsage and wantsReasoning are true if the client asked for what some
	// APIs send only on request.
	wantsUsage, wantsReasoning bool
}

// Request records what a [Server] was asked, and how it answered.
type Request struct {
	API          API
	Model        string
	Conversation Conversation
	// Status is 200 for a stream, even one that was then broken.
	Status int
	// Error is the message that went with any other status.
	Error string
}

// Server is the scripted model. It is safe for concurrent use.
type Server struct {
	key    string
	script Script

	mu       sync.Mutex
	requests []Request
	faults   []Fault
	holds    map[string]*hold
}

// New returns a server that answers by the script. Requests must carry the key,
// or none if it is empty.
func New(key string, script Script) *Server {
	return &Server{key: key, script: script, holds: map[string]*hold{}}
}

// Requests returns the requests so far, oldest first. Each is recorded before
// its answer begins.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) record(request Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
}

// ServeHTTP answers a POST to the path of an [API].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request := Request{API: API(r.URL.Path), Status: http.StatusOK}
	api, ok := protocols[request.API]
	if !ok || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	query, err := read(api, http.MaxBytesReader(w, r.Body, maxRequestBytes))
	request.Model, request.Conversation = query.model, query.conversation

	var fault Fault
	switch {
	case api.key(r.Header) != s.key:
		fault = Fault{Status: http.StatusUnauthorized, Code: "invalid_api_key", Message: "The API key is not valid."}
	case err != nil:
		fault = Fault{Status: http.StatusBadRequest, Message: err.Error()}
	default:
		fault = s.takeFault(request.API)
	}
	if fault.Status != 0 {
		request.Status, request.Error = fault.Status, fault.Message
		s.record(request)
		fault.refuse(w, api)
		return
	}
	s.record(request)
	events := api.stream(query, s.script(query.conversation))
	s.send(r.Context(), w, fault.damage(events, api))
}

func read(api protocol, from io.Reader) (query, error) {
	body, err := io.ReadAll(from)
	if err != nil {
		return query{}, fmt.Errorf("reading the request: %w", err)
	}
	query, err := api.parse(body)
	if err != nil {
		return query, err
	}
	if query.model == "" {
		return query, errors.New("model: must not be empty")
	}
	query.inputTokens = tokens(len(body))
	return query, checkHistory(query.conversation.History)
}
