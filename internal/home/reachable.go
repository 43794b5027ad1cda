package home

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// Reachable checks that a process with this uid and gid, and no other groups,
// can enter dir and every folder above it. The error names the first folder
// that it cannot, and the remedy. Folders that do not exist yet pass. It goes
// by permission bits, and does not read access control lists.
func Reachable(dir string, uid, gid int) error {
	if uid == 0 {
		return nil
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	for _, step := range descent(dir) {
		// A symbolic link leads through the parents of its target as well.
		target, err := filepath.EvalSymlinks(step)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		for _, folder := range descent(target) {
			info, err := os.Stat(folder)
			if err != nil {
				return err
			}
			if class, bit := searchPermission(info, uid, gid); info.Mode()&bit == 0 {
				return fmt.Errorf("uid %d cannot reach %s, because it may not enter %s; "+
					"run `chmod %c+x %q`, or set FOUNDRY_HOME to a folder such as %s",
					uid, dir, folder, class, folder, systemDir)
			}
		}
	}
	return nil
}

// descent lists the folders from the root down to an absolute path.
func descent(path string) []string {
	folders := []string{path}
	for parent := filepath.Dir(path); parent != path; path, parent = parent, filepath.Dir(parent) {
		folders = append(folders, parent)
	}
	slices.Reverse(folders)
	return folders
}

// searchPermission returns the one bit that decides whether the user may enter
// a folder, and chmod's letter for its class.
func searchPermission(folder fs.FileInfo, uid, gid int) (class rune, bit fs.FileMode) {
	switch stat, ok := folder.Sys().(*syscall.Stat_t); {
	case ok && int(stat.Uid) == uid:
		return 'u', 0o100
	case ok && int(stat.Gid) == gid:
		return 'g', 0o010
	default:
		return 'o', 0o001
	}
}
