package sandbox

import _ "embed"

// The scripts that clone, save and restore. Each follows the prologue, and the libraries that it uses.
var (
	//go:embed scripts/prologue.sh
	prologueLibrary string
	//go:embed scripts/files.sh
	filesLibrary string
	//go:embed scripts/state.sh
	stateLibrary string
	//go:embed scripts/aside.sh
	asideLibrary string
	//go:embed scripts/relay.sh
	relayLibrary string

	//go:embed scripts/clone.sh
	cloneScript string
	//go:embed scripts/freeze.sh
	freezeScript string
	//go:embed scripts/save.sh
	saveScript string
	//go:embed scripts/held.sh
	heldScript string
	//go:embed scripts/load.sh
	loadScript string
	//go:embed scripts/base.sh
	baseScript string
	//go:embed scripts/restore.sh
	restoreScript string
)

// prologue is what each of those scripts begins with.
var prologue = preludeScript + "unlock() {" + unlockScript + "}\nunhide() {" + unhideScript + "}\n" + prologueLibrary
