package home

import (
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// OtherOwner names the user whose folder this is, unless that is the present one. Root can
// work in it all the same, but would leave files there that the owner's server cannot open.
func (d Dir) OtherOwner() string {
	for _, path := range []string{d.Path(serverLockFile), string(d)} {
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		stat, ok := info.Sys().(*syscall.Stat_t)
		// A volume may be root's, and open to the server's group.
		if !ok || int(stat.Uid) == os.Geteuid() || stat.Uid == 0 && info.IsDir() {
			break
		}
		return UserName(int(stat.Uid))
	}
	return ""
}

// UserName returns the number itself for a user who has no name.
func UserName(uid int) string {
	id := strconv.Itoa(uid)
	if account, err := user.LookupId(id); err == nil {
		return account.Username
	}
	return id
}
