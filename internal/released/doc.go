// Package released has the tests which fail when a name that other programs rely on is
// removed or changed: in the Go packages under contracts, the command line and its JSON, or the settings.
package released
