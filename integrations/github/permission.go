package github

// Permission is one that Foundry uses.
type Permission struct {
	key string
	// Title and Level are as on GitHub's pages.
	Title, Level string
	// For is what does not work without it. It is empty if no task can be published without it.
	For string
}

// Permissions leave out workflows, with which a task's change could run with the repository's secrets, and metadata, which nobody lacks.
var Permissions = []Permission{
	{"contents", "Contents", "write", ""},
	{"pull_requests", "Pull requests", "write", ""},
	{"issues", "Issues", "write", "mentions, labels and comments"},
	{"checks", "Checks", "read", "check runs"},
	{"statuses", "Commit statuses", "read", "commit statuses"},
	{"actions", "Actions", "read", "the logs of failed jobs"},
	{"members", "Members", "read", "signing in"},
}

// appPermissions returns the levels that a manifest asks for.
func appPermissions() map[string]string {
	levels := map[string]string{"metadata": "read"}
	for _, p := range Permissions {
		levels[p.key] = p.Level
	}
	return levels
}
