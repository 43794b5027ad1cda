// Package contracts holds what crosses Foundry's public wire: resources,
// requests, events, topics and errors. The server, the CLI and the tests all
// use these types, and openapi.json is generated from them.
//
// Later releases add fields, statuses and event types, so a program should
// pass over those that it does not know.
package contracts

//go:generate go run ../internal/api/openapigen openapi.json
