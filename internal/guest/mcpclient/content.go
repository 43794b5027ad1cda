package mcpclient

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/internal/guest/mask"
	"github.com/foundry-agents/foundry/internal/guestapi"
)

// result is that of a call.
type result struct {
	ResultType        string
	Content           []content
	StructuredContent json.RawMessage
	IsError           bool
}

// content is a block of any kind, or the resource in one.
type content struct {
	Type, Text             string
	Data, Blob, MIMEType   string
	URI, Name, Description string
	Resource               *content
}

// render writes the result as [guestapi.MCPRequest] describes.
func (r result) render(text, images io.Writer) error {
	if r.ResultType != "" && r.ResultType != "complete" {
		return errors.New("the tool asks for further input, which Foundry cannot give it")
	}
	var parts []string
	shown := 0
	for _, block := range r.Content {
		if block.Resource != nil {
			block = *block.Resource
			block.Type = "resource"
		}
		data, _ := base64.StdEncoding.DecodeString(cmp.Or(block.Data, block.Blob))
		isImage := len(data) > 0 && (block.Type == "image" || strings.HasPrefix(block.MIMEType, "image/"))
		switch {
		case block.Type == "text":
			parts = append(parts, block.Text)
		case block.Type == "resource_link":
			parts = append(parts, strings.TrimSpace(fmt.Sprintf("[%s: %s] %s", cmp.Or(block.Name, "link"), block.URI, block.Description)))
		case block.Text != "":
			parts = append(parts, fmt.Sprintf("[%s]\n%s", cmp.Or(block.URI, block.Type), block.Text))
		case isImage && shown < guestapi.MaxMCPImages:
			fmt.Fprintln(images, base64.StdEncoding.EncodeToString(data))
			shown++
		default:
			parts = append(parts, fmt.Sprintf("[left out: %s, %d bytes]", cmp.Or(block.URI, block.MIMEType, block.Type), len(data)))
		}
	}
	// A server is to repeat its structured content as text, so it is shown only in the place of that.
	hasText := slices.ContainsFunc(r.Content, func(block content) bool { return block.Type == "text" && block.Text != "" })
	if !hasText && len(r.StructuredContent) > 0 && string(r.StructuredContent) != "null" {
		parts = append(parts, string(r.StructuredContent))
	}
	fmt.Fprint(text, strings.Join(parts, "\n"))
	if r.IsError {
		return errToolFailed
	}
	return nil
}

// prose matches those strings of a schema in which a server may quote its settings.
var prose = regexp.MustCompile(`("(?:description|title|default)"\s*:\s*)("(?:[^"\\]|\\.)*")`)

// maskTools leaves names as they are: with a password such as "postgres", masking them would break the tools.
func maskTools(tools []guestapi.MCPTool, secrets []string) []guestapi.MCPTool {
	hide := mask.Hider(secrets)
	tools = slices.Clone(tools)
	for i, tool := range tools {
		tools[i].Description = hide(tool.Description)
		tools[i].InputSchema = prose.ReplaceAllFunc(tool.InputSchema, func(member []byte) []byte {
			parts, text := prose.FindSubmatch(member), ""
			if json.Unmarshal(parts[2], &text) != nil {
				return member
			}
			quoted, _ := json.Marshal(hide(text)) // Any string can be encoded.
			return slices.Concat(parts[1], quoted)
		})
	}
	return tools
}
