package webhook

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/internal/wake"
)

// ProcessingLock is the advisory lock under which a batch is processed, so that
// one server at a time does. While anyone else holds it, deliveries stay pending.
const ProcessingLock int64 = 0x666f756e_77656268

const (
	batchSize = 500
	// concurrentTells bounds the actors that are told of one batch at once.
	concurrentTells = 16
	batchTimeout    = time.Minute
	// lookEvery is how soon deliveries are found that no arrival here has announced.
	lookEvery = time.Second
)

// Process works through the pending deliveries, oldest first, until ctx ends.
func (i *Inbox) Process(ctx context.Context) {
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	for failing := false; ctx.Err() == nil; {
		count, err := i.processBatch(ctx)
		if count > 0 {
			wake.Up(i.changed)
		}
		if err != nil && !failing && ctx.Err() == nil {
			i.Log.WarnContext(ctx, "webhook deliveries are waiting to be processed", "error", err)
		}
		if failing = err != nil; count == batchSize && !failing {
			continue
		}
		select {
		case <-i.arrived:
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
}

func (i *Inbox) processBatch(ctx context.Context) (count int, err error) {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	err = pgx.BeginFunc(ctx, i.DB, func(tx pgx.Tx) error {
		var ours bool
		if err := tx.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock($1)`, ProcessingLock).Scan(&ours); err != nil || !ours {
			return err
		}
		count, err = i.process(ctx, tx, `status = 'pending' ORDER BY number LIMIT $1`, batchSize)
		return err
	})
	return count, err
}

// Replay processes a delivery again, whatever became of it before.
func (i *Inbox) Replay(ctx context.Context, id contracts.DeliveryID) error {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	defer wake.Up(i.changed)
	return pgx.BeginFunc(ctx, i.DB, func(tx pgx.Tx) error {
		_, err := i.process(ctx, tx, `id = $1`, id)
		return err
	})
}

// parsed is a delivery without its body.
type parsed struct {
	id contracts.DeliveryID
	github.Notice
	// told says that an actor had a use for it.
	told bool
	err  error
}

// process handles the deliveries that a condition selects. If an actor cannot be reached, they all stay as they were.
func (i *Inbox) process(ctx context.Context, tx pgx.Tx, condition string, args ...any) (int, error) {
	rows, _ := tx.Query(ctx, `SELECT id, event, form, body FROM webhook_deliveries WHERE `+condition, args...)
	batch, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (*parsed, error) {
		var (
			d     parsed
			event string
			form  bool
			body  []byte
		)
		err := row.Scan(&d.id, &event, &form, &body)
		d.Notice, d.err = github.ParseNotice(event, body, form)
		return &d, err
	})
	if err != nil || len(batch) == 0 {
		return 0, err
	}
	receivers, err := receiversOf(ctx, tx, batch)
	if err != nil {
		return 0, err
	}
	// One kind after the other, since a delivery may be for both.
	if err := i.tellAll(ctx, receivers.repositories, newsFor); err != nil {
		return 0, err
	}
	if err := i.tellAll(ctx, receivers.listeners, hintFor); err != nil {
		return 0, err
	}
	if err := i.tellAll(ctx, receivers.accounts, refreshFor); err != nil {
		return 0, err
	}
	if err := i.tellAll(ctx, receivers.users, revocationFor); err != nil {
		return 0, err
	}
	return len(batch), record(ctx, tx, batch)
}

// receivers is a batch by the GitHub id of each actor that it is for.
type receivers struct{ repositories, listeners, accounts, users map[int64][]*parsed }

// receiversOf leaves out the actors that do not exist, for which a command would wait.
func receiversOf(ctx context.Context, tx pgx.Tx, batch []*parsed) (receivers, error) {
	r := receivers{repositories: map[int64][]*parsed{}, listeners: map[int64][]*parsed{}, accounts: map[int64][]*parsed{}, users: map[int64][]*parsed{}}
	var repositories, accounts, users []string
	for _, d := range batch {
		repositories, accounts = append(repositories, string(message.RepositoryID(d.RepositoryID))), append(accounts, string(message.OrganizationID(d.AccountID)))
		users = append(users, string(message.UserID(d.RevokedBy)))
	}
	known, id := map[string]bool{}, ""
	rows, _ := tx.Query(ctx, `
		SELECT id FROM github_repositories WHERE tracked AND id = ANY ($1)
		UNION ALL SELECT organization_id FROM github_accounts WHERE organization_id = ANY ($2)
		UNION ALL SELECT id FROM users WHERE id = ANY ($3)`, repositories, accounts, users)
	if _, err := pgx.ForEachRow(rows, []any{&id}, func() error { known[id] = true; return nil }); err != nil {
		return r, fmt.Errorf("find whom deliveries are for: %w", err)
	}
	for n, d := range batch {
		if d.err == nil && d.News != (github.News{Issue: d.News.Issue}) && known[repositories[n]] {
			r.repositories[d.RepositoryID] = append(r.repositories[d.RepositoryID], d)
		}
		if d.err == nil && d.News.Issue != 0 && known[repositories[n]] {
			r.listeners[d.RepositoryID] = append(r.listeners[d.RepositoryID], d)
		}
		if d.err == nil && d.Account && known[accounts[n]] {
			r.accounts[d.AccountID] = append(r.accounts[d.AccountID], d)
		}
		if d.err == nil && known[users[n]] {
			r.users[d.RevokedBy] = append(r.users[d.RevokedBy], d)
		}
	}
	return r, nil
}

func newsFor(deliveries []*parsed) kernel.Command {
	command := message.TellNews{RepositoryID: message.RepositoryID(deliveries[0].RepositoryID)}
	for _, d := range deliveries {
		command.News = append(command.News, d.News)
	}
	return command
}

func hintFor(deliveries []*parsed) kernel.Command {
	command := message.ReadIssues{RepositoryID: message.RepositoryID(deliveries[0].RepositoryID)}
	for _, d := range deliveries {
		command.Numbers = append(command.Numbers, d.News.Issue)
	}
	return command
}

func refreshFor(deliveries []*parsed) kernel.Command {
	command := message.RefreshAccount{OrganizationID: message.OrganizationID(deliveries[0].AccountID)}
	for _, d := range deliveries {
		command.Repositories = command.Repositories || d.Access
		command.Permissions = command.Permissions || d.Permissions
	}
	return command
}

func revocationFor(deliveries []*parsed) kernel.Command {
	return message.RevokeGrant{UserID: message.UserID(deliveries[0].RevokedBy)}
}

func (i *Inbox) tellAll(ctx context.Context, groups map[int64][]*parsed, commandFor func([]*parsed) kernel.Command) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentTells)
	for _, deliveries := range groups {
		group.Go(func() error { return i.tell(ctx, deliveries, commandFor) })
	}
	return group.Wait()
}

// tell halves deliveries that their actor fails at, until the one at fault is alone.
func (i *Inbox) tell(ctx context.Context, deliveries []*parsed, commandFor func([]*parsed) kernel.Command) error {
	err := i.Kernel.Tell(ctx, kernel.Origin{}, commandFor(deliveries))
	switch half := len(deliveries) / 2; {
	case errors.Is(err, kernel.ErrUnavailable):
		return err
	case err == nil:
		for _, d := range deliveries {
			d.told = true
		}
	case half == 0:
		deliveries[0].err = err
	default:
		return errors.Join(i.tell(ctx, deliveries[:half], commandFor), i.tell(ctx, deliveries[half:], commandFor))
	}
	return nil
}

func record(ctx context.Context, tx pgx.Tx, batch []*parsed) error {
	var ids, statuses, causes, actions, organizations, repositories []string
	for _, d := range batch {
		status, cause, organization := contracts.DeliveryIgnored, "", contracts.OrganizationID("")
		switch {
		case d.err != nil:
			status, cause = contracts.DeliveryFailed, kernel.Explain(d.err)
		case d.told:
			status = contracts.DeliveryProcessed
		}
		if d.AccountID != 0 {
			organization = message.OrganizationID(d.AccountID)
		}
		ids, statuses, causes = append(ids, string(d.id)), append(statuses, string(status)), append(causes, cause)
		actions, organizations, repositories = append(actions, d.Action), append(organizations, string(organization)), append(repositories, d.Repository)
	}
	_, err := tx.Exec(ctx, `
		UPDATE webhook_deliveries d
		SET status = u.status, error = u.error, action = left(u.action, 100), organization_id = u.organization, repository = left(u.repository, 250)
		FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[], $6::text[]) AS u (id, status, error, action, organization, repository)
		WHERE d.id = u.id`, ids, statuses, causes, actions, organizations, repositories)
	if err != nil {
		return fmt.Errorf("record what became of deliveries: %w", err)
	}
	return nil
}
