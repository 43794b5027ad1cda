//go:build !linux

package postgres

import "syscall"

// interruptWhenOrphaned has no counterpart here. The next start stops the orphan.
func interruptWhenOrphaned(*syscall.SysProcAttr) {}
