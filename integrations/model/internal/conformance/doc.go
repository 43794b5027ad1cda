// Package conformance holds the tests of all model adapters, so that the same
// scenarios run over every API, and the SDKs are linked into one test binary.
package conformance
