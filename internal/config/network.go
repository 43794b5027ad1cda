package config

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"unicode"

	"github.com/foundry-agents/foundry/internal/allowlist"
)

// Network says what every sandbox may reach.
type Network struct {
	Allow allowlist.List
	// Private are the addresses that an allowed host may have, though they are not public.
	Private []netip.Prefix
	// NoRegistries keeps the settings of the machine's npm, pip and Go from being read.
	NoRegistries bool
}

type networkValues struct {
	Allow      []string `toml:"allow"`
	Private    []string `toml:"private"`
	Registries string   `toml:"registries"`
}

func networkSettings(n *Network, file networkValues) []setting {
	return []setting{
		{
			variable: "FOUNDRY_NETWORK_ALLOW", key: "network.allow", inFile: strings.Join(file.Allow, ","),
			store:   into((*[]allowlist.Entry)(&n.Allow), listOf(parseHost)),
			meaning: "a list of [hosts](reference/network.md#allowed-hosts) that every sandbox may reach",
		},
		{
			variable: "FOUNDRY_NETWORK_PRIVATE", key: "network.private", inFile: strings.Join(file.Private, ","),
			store:   into(&n.Private, listOf(allowlist.ParseRange)),
			meaning: "a list of [addresses and ranges](reference/network.md#private-addresses) that an allowed host may have, though they are not public",
		},
		{
			variable: "FOUNDRY_NETWORK_REGISTRIES", key: "network.registries", inFile: file.Registries, store: into(&n.NoRegistries, parseNoRegistries),
			meaning: "unset or `machine`, sandboxes use the [registries](reference/network.md#registries) of the server's machine; or `none`",
		},
	}
}

// listOf parses entries that commas or spaces separate.
func listOf[T any](parse func(string) (T, error)) func(string) ([]T, error) {
	return func(value string) (list []T, _ error) {
		for i, text := range strings.FieldsFunc(value, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
			entry, err := parse(text)
			if err != nil {
				return nil, fmt.Errorf("entry %d: %w", i+1, err)
			}
			list = append(list, entry)
		}
		return list, nil
	}
}

func parseHost(value string) (allowlist.Entry, error) {
	entry, err := allowlist.Parse(value)
	if err != nil { // It quotes the value.
		return entry, errors.New("write it as example.com, example.com:8443 or *.example.com; ranges of addresses go in FOUNDRY_NETWORK_PRIVATE")
	}
	return entry, nil
}

func parseNoRegistries(value string) (bool, error) {
	if value != "machine" && value != "none" {
		return false, errors.New("write machine or none")
	}
	return value == "none", nil
}
