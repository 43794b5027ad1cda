package postgres

import "syscall"

// interruptWhenOrphaned asks for SIGINT, PostgreSQL's fast shutdown, when the
// thread that starts the program ends. The caller must stay locked to its thread.
func interruptWhenOrphaned(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGINT }
