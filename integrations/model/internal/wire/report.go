package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/foundry-agents/foundry/integrations/model"
)

// report is what a provider says about a failure.
type report struct {
	message string
	// codes name the cause for programs, the most specific first.
	codes []string
}

// parseReport reads an error in the shapes that occur: an object, which may be
// wrapped in {"error": …} or in a list, a JSON string, or plain text.
func parseReport(body []byte) report {
	body = bytes.TrimSpace(body)
	if bytes.HasPrefix(body, []byte("<")) {
		return report{}
	}
	if !json.Valid(body) {
		return report{message: string(body)}
	}
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		return parseReport(list[0])
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(body, &fields) != nil {
		return report{message: scalar(body)}
	}
	var details map[string]json.RawMessage
	_ = json.Unmarshal(fields["details"], &details) // Only Anthropic's details are an object.
	var inner report
	if wrapped, ok := fields["error"]; ok {
		inner = parseReport(wrapped)
	}
	return report{
		message: cmp.Or(scalar(fields["message"]), inner.message, scalar(fields["detail"])),
		codes:   append(inner.codes, scalar(details["error_code"]), scalar(fields["code"]), scalar(fields["type"])),
	}
}

// scalar returns a JSON string or number as text, and anything else as "".
func scalar(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return text
	}
	var number json.Number
	if json.Unmarshal(value, &number) == nil {
		return number.String()
	}
	return ""
}

// kindByCode holds the codes that say more than a status does, or that arrive
// in mid-stream, where there is no status.
var kindByCode = map[string]model.Kind{
	"authentication_error": model.KindAuthentication,
	"permission_error":     model.KindAuthentication,
	"invalid_api_key":      model.KindAuthentication,

	"model_not_found": model.KindUnknownModel,

	"billing_error":                     model.KindQuota,
	"billing_hard_limit_reached":        model.KindQuota,
	"contract_spend_limit_reached":      model.KindQuota,
	"enforced_spend_limit_reached":      model.KindQuota,
	"insufficient_quota":                model.KindQuota,
	"organization_on_hold":              model.KindQuota,
	"credit_balance_exhausted":          model.KindQuota,
	"organization_spend_limit_exceeded": model.KindQuota,
	"organization_usage_limit_exceeded": model.KindQuota,
	"project_spend_limit_exceeded":      model.KindQuota, // retired-names: allow

	"rate_limit_error":    model.KindRateLimit,
	"rate_limit_exceeded": model.KindRateLimit,

	"context_length_exceeded":   model.KindContextLength,
	"exceed_context_size_error": model.KindContextLength,

	"bio_policy":                     model.KindRefusal,
	"content_filter":                 model.KindRefusal,
	"content_policy_violation":       model.KindRefusal,
	"cyber_policy":                   model.KindRefusal,
	"image_content_policy_violation": model.KindRefusal,
	"invalid_prompt":                 model.KindRefusal,
	"misalignment_policy_violation":  model.KindRefusal,

	"invalid_encrypted_content": model.KindStaleReasoning,
}

// kindByPhrase holds the causes that come as a plain 400 or 404, and that
// only the wording tells apart.
var kindByPhrase = []struct {
	phrase string
	kind   model.Kind
}{
	{"prompt is too long", model.KindContextLength},
	{"context length", model.KindContextLength},
	{"context limit", model.KindContextLength},
	{"context size", model.KindContextLength},
	{"context window", model.KindContextLength},
	{"maximum prompt length", model.KindContextLength},
	{"input token count", model.KindContextLength},
	{"input length", model.KindContextLength},
	{"model token limit", model.KindContextLength},
	{"reduce the length of the messages", model.KindContextLength},
	{"credit balance", model.KindQuota},
	{"usage limits", model.KindQuota},
	{"not a valid model", model.KindUnknownModel},
	{"in `thinking` block", model.KindStaleReasoning},
	{"`redacted_thinking` block", model.KindStaleReasoning},
	{"encrypted content", model.KindStaleReasoning},
	{"items are not persisted", model.KindStaleReasoning},
}

// kind classifies the report. The status is zero in mid-stream.
func (r report) kind(status int) model.Kind {
	// One request that is above the account's tokens for a minute has the code of a rate limit, but no wait lets it through.
	if slices.Contains(r.codes, "rate_limit_exceeded") && strings.HasPrefix(r.message, "Request too large for ") {
		return model.KindQuota
	}
	for _, code := range r.codes {
		if kind, ok := kindByCode[code]; ok {
			return kind
		}
	}
	kind := kindByStatus(cmp.Or(status, r.impliedStatus()))
	if kind == model.KindInvalidRequest || kind == model.KindUnknownModel {
		message := strings.ToLower(r.message)
		for _, known := range kindByPhrase {
			if strings.Contains(message, known.phrase) {
				return known.kind
			}
		}
	}
	return kind
}

// impliedStatus is the status that a failure in mid-stream would have had.
func (r report) impliedStatus() int {
	for _, code := range r.codes {
		if status, err := strconv.Atoi(code); err == nil && http.StatusText(status) != "" {
			return status
		}
	}
	if slices.ContainsFunc(r.codes, blamesRequest) {
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

// blamesRequest knows the codes of a failed response too, which come with no type. A dozen of those are about images.
func blamesRequest(code string) bool {
	return code == "invalid_request_error" || code == "data_residency_mismatch" || strings.Contains(code, "image")
}

func kindByStatus(status int) model.Kind {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return model.KindAuthentication
	case http.StatusPaymentRequired:
		return model.KindQuota
	case http.StatusNotFound:
		return model.KindUnknownModel
	case http.StatusRequestTimeout, http.StatusConflict:
		return model.KindServer
	case http.StatusRequestEntityTooLarge:
		return model.KindContextLength
	case http.StatusTooManyRequests:
		return model.KindRateLimit
	}
	switch {
	case status >= http.StatusInternalServerError:
		return model.KindServer
	case status >= http.StatusBadRequest:
		return model.KindInvalidRequest
	default:
		return model.KindDecoding
	}
}
