// Package e2e tests the built programs from outside, as a person at a terminal
// would use them. Each test has a server, a PostgreSQL and sandboxes of its own.
// Only GitHub and the model are stand-ins.
package e2e
