package wire

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/foundry-agents/foundry/integrations/model"
)

func TestFailuresAreClassified(t *testing.T) {
	const inStream = 0
	for _, test := range []struct {
		status  int
		body    string
		kind    model.Kind
		message string
	}{
		{400, `{"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long"}}`, model.KindContextLength, "prompt is too long"},
		{400, `{"error":{"type":"invalid_request_error","message":"Your credit balance is too low"}}`, model.KindQuota, "Your credit balance is too low"},
		{400, "{\"error\":{\"message\":\"Invalid `signature` in `thinking` block\"}}", model.KindStaleReasoning, "Invalid `signature` in `thinking` block"},
		{400, `{"error":{"message":"m","code":"context_length_exceeded"}}`, model.KindContextLength, "m"},
		{400, `{"error":{"message":"m","code":"model_not_found"}}`, model.KindUnknownModel, "m"},
		{400, `{"object":"error","message":"maximum context length is 8192","code":400}`, model.KindContextLength, "maximum context length is 8192"},
		{400, `[{"error":{"code":400,"message":"m","details":[]}}]`, model.KindInvalidRequest, "m"},
		{404, `{"error":"no such model"}`, model.KindUnknownModel, "no such model"},
		{404, "404 page\nnot found\n", model.KindUnknownModel, "404 page not found"},
		{404, `{"error":{"message":"Items are not persisted"}}`, model.KindStaleReasoning, "Items are not persisted"},
		{422, `{"detail":"m"}`, model.KindInvalidRequest, "m"},
		{429, `{"error":{"type":"rate_limit_error","message":"m","details":{"error_code":"enforced_spend_limit_reached"}}}`, model.KindQuota, "m"},
		{429, `{"error":{"message":"near your usage limits","code":null}}`, model.KindRateLimit, "near your usage limits"},
		{429, `{"error":{"message":"Rate limit reached for m","type":"tokens","code":"rate_limit_exceeded"}}`, model.KindRateLimit, "Rate limit reached for m"},
		{429, `{"error":{"message":"Request too large for m","type":"tokens","code":"rate_limit_exceeded"}}`, model.KindQuota, "Request too large for m"},
		{502, `<html><body>Oops</body></html>`, model.KindServer, "Bad Gateway"},
		{503, ``, model.KindServer, "Service Unavailable"},
		{301, ``, model.KindDecoding, "Moved Permanently"},
		{200, `<html></html>`, model.KindDecoding, "the answer is not an event stream"},
		{200, `{"error":{"code":402,"message":"m"}}`, model.KindQuota, "m"},
		{inStream, `{"type":"error","error":{"type":"overloaded_error","message":"m"}}`, model.KindServer, "m"},
		{inStream, `{"type":"error","code":"rate_limit_exceeded","message":"m"}`, model.KindRateLimit, "m"},
		{inStream, `{"type":"error","error":{"type":"invalid_request_error","message":"m"}}`, model.KindInvalidRequest, "m"},
		{inStream, `{"type":"error","error":{"type":"invalid_request","code":"cyber_policy","message":"m"}}`, model.KindRefusal, "m"},
		{inStream, `{"code":"image_content_policy_violation","message":"m"}`, model.KindRefusal, "m"},
		{inStream, `{"code":"credit_balance_exhausted","message":"m"}`, model.KindQuota, "m"},
		{inStream, `{"code":"image_parse_error","message":"m"}`, model.KindInvalidRequest, "m"},
		{inStream, `{"code":"data_residency_mismatch","message":"m"}`, model.KindInvalidRequest, "m"},
		{inStream, `{"code":"server_error","message":"m"}`, model.KindServer, "m"},
	} {
		endpoint := NewEndpoint("test", "", "", nil)
		got := endpoint.EventError(test.body)
		if test.status != inStream {
			got = endpoint.refusal(&http.Response{StatusCode: test.status}, []byte(test.body))
		}
		if got.Kind != test.kind || got.Message != test.message {
			t.Errorf("%d %s: got %s %q, want %s %q", test.status, test.body, got.Kind, got.Message, test.kind, test.message)
		}
	}
}

func TestCompatibleServersWordsForALongRequest(t *testing.T) {
	for _, message := range []string{
		"The input token count (9) exceeds the maximum", "This model's maximum prompt length is 8", "Input length 9 exceeds the maximum",
		"Please reduce the length of the messages", "exceeded model token limit: 8",
	} {
		if kind := (report{message: message}).kind(http.StatusBadRequest); kind != model.KindContextLength {
			t.Errorf("%q is taken for %s", message, kind)
		}
	}
}

func TestMessagesAreShortAndHoldNoKey(t *testing.T) {
	endpoint := NewEndpoint("test", "dummy-secret", "", nil)
	for message, want := range map[string]string{
		"bad key dummy-secret!":                     "bad key [key]!",
		"Incorrect key: sk-proj-****abcd. See docs": "Incorrect key: [key]. See docs",
		"a task-description":                        "a task-description",
		strings.Repeat("é", 495) + "dummy-secret é": strings.Repeat("é", 495) + "[key]…",
	} {
		if got := endpoint.Error(model.KindServer, message).Message; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		date := func(from time.Duration) string { return time.Now().Add(from).UTC().Format(http.TimeFormat) }
		for value, want := range map[string]time.Duration{
			"7": 7 * time.Second, "0.5": 500 * time.Millisecond, date(time.Minute): time.Minute,
			"": 0, "-1": 0, "soon": 0, "NaN": 0, "1e30": 0, date(-time.Minute): 0,
		} {
			if got := retryAfter(http.Header{"Retry-After": {value}}); got != want {
				t.Errorf("Retry-After: %s gives %v, want %v", value, got, want)
			}
		}
		if got := retryAfter(http.Header{"Retry-After": {"2"}, "Retry-After-Ms": {"1200"}}); got != 1200*time.Millisecond {
			t.Errorf("got %v, want the finer header's 1.2s", got)
		}
	})
}
