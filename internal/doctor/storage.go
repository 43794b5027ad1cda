package doctor

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/cluster"
	"github.com/foundry-agents/foundry/internal/config"
)

// seeDatabase is the fix for a check that lacks what the database holds.
const seeDatabase = "See to the database first, and run `foundry doctor` again."

// Storage is a server's data folder and database, as far as they can be read. It is
// examined before all else, since the database has the settings that are saved in the web app.
type Storage struct {
	// held is set if another process has the data folder, and otherUser if the last server was not this user's.
	held      bool
	otherUser string

	// db is nil unless it has Foundry's tables. Then unread says that it may hold something all the same.
	db     *pgxpool.Pool
	unread bool
	found  findings
	undo   []func() error
}

// InUse returns the storage of a running server. ownDir is empty unless it runs its own PostgreSQL.
func InUse(ctx context.Context, db *pgxpool.Pool, ownDir string) *Storage {
	ctx, cancel := context.WithTimeout(ctx, defaultPatience)
	defer cancel()
	s := &Storage{unread: true}
	s.examine(ctx, db, ownDir)
	return s
}

// Open returns the storage that a server would have. It creates and migrates nothing. If ownDir
// has a cluster, PostgreSQL runs on that, and the data folder is held, until [Storage.Close].
func Open(ctx context.Context, settings config.Config, ownDir string) *Storage {
	s := &Storage{unread: true, held: settings.Home.IsHeld(), otherUser: settings.Home.OtherOwner()}
	url := settings.DatabaseURL
	if ownDir != "" {
		if url = s.startOwn(ctx, settings, ownDir); url == "" {
			return s
		}
	}
	ctx, cancel := context.WithTimeout(ctx, defaultPatience)
	defer cancel()
	db, err := postgres.OpenAs(ctx, url, "foundry doctor")
	if err != nil {
		s.found = findings{checkDatabase.failed(err.Error(), connectionFix(err))}
		return s
	}
	s.undo = append(s.undo, func() error { db.Close(); return nil })
	s.examine(ctx, db, ownDir)
	if err := cluster.CheckVacant(ctx, db, settings.Cluster.Listen != ""); errors.Is(err, cluster.ErrOccupied) && !s.held {
		s.found = append(s.found, checkDatabase.failed(err.Error(), "Stop that one, or run them as a cluster, with FOUNDRY_CLUSTER_LISTEN set on each"))
	}
	return s
}

// DB returns the database if it has Foundry's tables and they can be read, and otherwise nil.
func (s *Storage) DB() *pgxpool.Pool { return s.db }

// Unread notes that the tables could not be read after all.
func (s *Storage) Unread(err error) {
	s.db, s.unread = nil, true
	s.found = append(s.found, checkDatabase.warning(fmt.Sprintf("The saved settings cannot be read (%v)", err), "Start the server, which migrates the database, and run `foundry doctor` again"))
}

// Close undoes [Open].
func (s *Storage) Close() (err error) {
	for _, undo := range slices.Backward(s.undo) {
		err = errors.Join(err, undo())
	}
	return err
}

// startOwn returns the database's URL, or else leaves a finding that says why there is none.
func (s *Storage) startOwn(ctx context.Context, settings config.Config, dir string) (url string) {
	ctx, cancel := context.WithTimeout(ctx, localPatience)
	defer cancel()
	exists, err := postgres.InspectOwn(ctx, dir, settings.Home.Passage())
	switch {
	case s.held:
		s.found = findings{checkDatabase.skipped("It is in the data folder, which another process holds", "Stop that, and run `foundry doctor` again")}
	case s.otherUser != "":
		s.found = findings{checkDatabase.skipped("It is in the data folder, and is started only by that folder's user", "Run `foundry doctor` as "+s.otherUser)}
	case err != nil:
		s.found = told(checkDatabase.failed, "PostgreSQL cannot be started: "+err.Error())
		_, missing := os.Stat(dir)
		s.unread = !errors.Is(missing, os.ErrNotExist)
	case !exists:
		s.found, s.unread = findings{checkDatabase.ok("The first start creates one in " + dir)}, false
	default:
		if url, err = s.start(ctx, settings, dir); err != nil {
			s.found = findings{checkDatabase.failed(err.Error(), "Put that right. If the database is damaged, move the folder "+dir+" away, and load a backup with `foundry restore`.")}
		}
	}
	return url
}

func (s *Storage) start(ctx context.Context, settings config.Config, dir string) (url string, _ error) {
	unlock, err := settings.Home.Lock()
	if err != nil {
		return "", err
	}
	s.undo = append(s.undo, unlock)
	own, err := postgres.Start(ctx, dir, slog.New(slog.DiscardHandler))
	if err != nil {
		return "", err
	}
	s.undo = append(s.undo, own.Stop)
	return own.URL(), nil
}

func connectionFix(err error) string {
	refusal, answered := errors.AsType[*pgconn.PgError](err)
	if !answered {
		return "Check that PostgreSQL runs, that this machine may reach it, and the host, the port and sslmode in FOUNDRY_DATABASE_URL"
	}
	switch refusal.Code {
	case "28000", "28P01":
		return "Correct the user and the password in FOUNDRY_DATABASE_URL, or let that user in from this machine in pg_hba.conf"
	case "3D000":
		return "Create it with `CREATE DATABASE name OWNER user`, or correct its name in FOUNDRY_DATABASE_URL"
	case "42501":
		return "Have an administrator run `GRANT CONNECT ON DATABASE name TO user`"
	case "53300":
		return "Raise PostgreSQL's max_connections, or end some of its connections"
	}
	return tryAgain
}
