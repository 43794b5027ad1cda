package postgres

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/foundry-agents/foundry/internal/install"
)

// packagedDirs are where packages put PostgreSQL's programs without adding them to PATH. deploy/prerequisites has the same list.
var packagedDirs = []string{
	"/usr/lib/postgresql/*/bin",     // Debian, Ubuntu
	"/usr/bin",                      // Fedora, Red Hat, Arch
	"/usr/pgsql-*/bin",              // PostgreSQL's own RPMs
	"/usr/lib/postgresql[0-9]*/bin", // SUSE
	"/usr/libexec/postgresql[0-9]*", // Alpine
	"/opt/pgsql-*/bin",              // Arch's earlier version
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
}

var majorVersion = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// installation is a folder with a working postgres and an initdb.
type installation struct {
	dir   string
	major int
}

// binaryDirs lists the folders that may hold an installation.
func binaryDirs() []string {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	for _, pattern := range packagedDirs {
		matches, _ := filepath.Glob(pattern) // The patterns are well formed.
		dirs = append(dirs, matches...)
	}
	return dirs
}

// findInstallations returns the installations in dirs that owner can run, newest first.
func findInstallations(ctx context.Context, owner account, dirs []string) []installation {
	var found []installation
	for _, dir := range dirs {
		if _, err := os.Stat(filepath.Join(dir, "initdb")); err != nil || !filepath.IsAbs(dir) {
			continue
		}
		output, err := owner.run(ctx, filepath.Join(dir, "postgres"), "--version")
		match := majorVersion.FindStringSubmatch(output)
		if err != nil || match == nil {
			continue
		}
		if major, err := strconv.Atoi(match[1]); err == nil {
			found = append(found, installation{dir, major})
		}
	}
	slices.SortStableFunc(found, func(a, b installation) int { return b.major - a.major })
	return found
}

// chooseInstallation returns the folder of the major version that made the data,
// or the newest when major is 0 because there is no data yet.
func chooseInstallation(found []installation, major int, dataDir string) (string, error) {
	for _, candidate := range found {
		if major == 0 || candidate.major == major {
			return candidate.dir, nil
		}
	}
	if len(found) == 0 {
		return "", fmt.Errorf("its programs are not installed; %s, or set FOUNDRY_DATABASE_URL to a database of your own",
			install.PostgresAdvice(major))
	}
	newest := found[0]
	message := fmt.Sprintf("%s was made by PostgreSQL %d, but the one installed is %d; the data is untouched: %s to go on using it",
		dataDir, major, newest.major, install.PostgresAdvice(major))
	if newest.major > major {
		message += fmt.Sprintf(". To upgrade after that, make a cluster with `%s --username %s --encoding UTF8 --locale C --data-checksums`, "+
			"fill it with `pg_upgrade --username %[2]s`, and put it in the old one's place",
			filepath.Join(newest.dir, "initdb"), superuser)
	}
	return "", errors.New(message)
}
