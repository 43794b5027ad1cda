package fakemodel

import (
	"net/http"
	"strings"
)

// openAI is what the Responses and Chat Completions APIs share.
type openAI struct{}

func (openAI) key(header http.Header) string { return bearer(header) }

func bearer(header http.Header) string {
	if key, ok := strings.CutPrefix(header.Get("Authorization"), "Bearer "); ok {
		return key
	}
	return ""
}

func (openAI) errorBody(status int, code, message string) object {
	failure := object{"type": "invalid_request_error", "message": message, "param": nil, "code": nil}
	if status >= http.StatusInternalServerError {
		failure["type"] = "server_error"
	}
	if code != "" {
		failure["code"] = code
	}
	return object{"error": failure}
}
