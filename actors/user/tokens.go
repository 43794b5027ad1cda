package user

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/access"
	"github.com/foundry-agents/foundry/internal/table"
)

// token is a row of the table tokens, without its hash.
type token struct {
	ID             contracts.TokenID
	UserID         contracts.UserID
	Kind           contracts.TokenKind
	Name           string
	OrganizationID contracts.OrganizationID
	Role           contracts.Role
	CreatedAt      time.Time
	// ExpiresAt is never later than the parent's. Only the owner's token has none.
	ExpiresAt               *time.Time
	ParentID                *contracts.TokenID
	AuthorName, AuthorEmail string
}

var tokens = table.New[token]("tokens", "id")

func (t token) endedBy(now time.Time) bool { return t.ExpiresAt != nil && !t.ExpiresAt.After(now) }

// describe is how the history names a token.
func (t token) describe() string {
	if t.Name == "" {
		return string(t.ID)
	}
	return fmt.Sprintf("%s (%s)", t.Name, t.ID)
}

func (t token) info() contracts.TokenInfo {
	info := contracts.TokenInfo{
		ID: t.ID, Kind: t.Kind, Name: t.Name, UserID: t.UserID, OrganizationID: t.OrganizationID, Role: t.Role, CreatedAt: t.CreatedAt.UTC(),
	}
	if t.ExpiresAt != nil {
		info.ExpiresAt = t.ExpiresAt.UTC()
	}
	if t.ParentID != nil {
		info.ParentID = *t.ParentID
	}
	return info
}

// descent is what is known when a token makes another.
type descent struct {
	maker token
	// parent is the nearest token in the maker's line that the new one has to end with. It may be zero.
	parent token
	// same is a token that has the new hash already.
	same contracts.TokenID
	// above counts the tokens that the maker descends from.
	above int
}

func descentOf(ctx context.Context, q postgres.Querier, maker contracts.TokenID, hash []byte, binding ...contracts.TokenKind) (d descent, err error) {
	if d.maker, err = tokens.Get(ctx, q, string(maker)); err != nil {
		return d, err
	}
	d.parent, err = tokens.One(ctx, q, `JOIN token_line($1) line USING (id) WHERE kind = ANY ($2) ORDER BY depth LIMIT 1`, maker, binding)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return d, err
	}
	err = q.QueryRow(ctx, `SELECT coalesce((SELECT id FROM tokens WHERE hash = $1), ''), max(depth) FROM token_line($2)`, hash, maker).Scan(&d.same, &d.above)
	return d, err
}

// checkLine bounds what naming an author or counting against a limit has to walk through.
func (d descent) checkLine() error {
	if d.above >= contracts.MaxTokenDepth {
		return contracts.Problemf(contracts.CodeConflict,
			"this token or sign-in descends from %d others, which is the limit; use an earlier one, or sign in with GitHub", contracts.MaxTokenDepth)
	}
	return nil
}

// add stores a token, and returns it with its id and expiry. The maker may have been revoked since its request was let in.
func (d descent) add(step *kernel.Step, t token, hash []byte, lifetime time.Duration) (token, error) {
	if d.maker.endedBy(step.Now) {
		return t, contracts.Problemf(contracts.CodeUnauthenticated, "the token behind this is no longer valid")
	}
	if err := d.checkLine(); err != nil {
		return t, err
	}
	t.ID, t.ExpiresAt = contracts.TokenID(step.NewID("token")), new(step.Now.Add(lifetime).Truncate(time.Second))
	if d.parent.endedBy(*t.ExpiresAt) {
		t.ExpiresAt = d.parent.ExpiresAt
	}
	if t.AuthorEmail == "" {
		t.AuthorName, t.AuthorEmail = d.maker.AuthorName, d.maker.AuthorEmail
	}
	step.Write(`
		INSERT INTO tokens (id, hash, kind, name, organization_id, role, created_at, expires_at, parent_id, author_name, author_email, label, user_id, api_token_id)
		SELECT $1, $2, $3, $4, $5, $6, $7, $8, nullif($9, ''), $10, $11, '', user_id, CASE WHEN $3 = 'api' THEN $1 ELSE api_token_id END
		FROM tokens WHERE id = $12 ON CONFLICT (hash) DO NOTHING`,
		t.ID, hash, t.Kind, t.Name, t.OrganizationID, t.Role, step.Now, t.ExpiresAt, d.parent.ID, t.AuthorName, t.AuthorEmail, d.maker.ID)
	return t, nil
}

// beforeToken binds an API token only to another. One that ended with a sign-in would stop a program at its maker's sign-out.
func beforeToken(ctx context.Context, q postgres.Querier, c message.CreateToken) (descent, error) {
	return descentOf(ctx, q, c.Maker, c.Hash, contracts.TokenAPI)
}

func (*state) createToken(step *kernel.Step, c message.CreateToken, d descent) (contracts.TokenID, error) {
	// The request has been repeated after its receipt has expired.
	if d.same != "" {
		return d.same, nil
	}
	t, err := d.add(step, token{
		Kind: contracts.TokenAPI, Name: c.Name, OrganizationID: c.OrganizationID, Role: c.Role, AuthorName: c.AuthorName, AuthorEmail: c.AuthorEmail,
	}, c.Hash, c.Lifetime)
	if err != nil {
		return "", err
	}
	t.record(step, contracts.ActionCreateToken, fmt.Sprintf("%s as %s, until %s", t.describe(), t.Role, t.ExpiresAt.UTC().Format(time.DateOnly)))
	return t.ID, nil
}

// beforeCommandLine lets a command line outlast the browser that has approved it, but not what has signed that in.
func beforeCommandLine(ctx context.Context, q postgres.Querier, c message.SignInCommandLine) (descent, error) {
	return descentOf(ctx, q, c.Approver, c.Hash, contracts.TokenOwner, contracts.TokenAPI, contracts.TokenCLI)
}

func (*state) signInCommandLine(step *kernel.Step, c message.SignInCommandLine, d descent) (contracts.TokenID, error) {
	switch {
	case d.maker.Kind != contracts.TokenBrowser:
		return "", contracts.Problemf(contracts.CodeInvalid, "only a signed-in browser can approve a command line; open the address that `foundry auth login` has printed")
	case d.same != "":
		return "", contracts.Problemf(contracts.CodeConflict, "this request has been approved before; run `foundry auth login` for a new one")
	}
	t, err := d.add(step, token{Kind: contracts.TokenCLI, Name: c.Host, OrganizationID: d.maker.OrganizationID, Role: d.maker.Role}, c.Hash, contracts.CommandLineLifetime)
	if err != nil {
		return "", err
	}
	t.record(step, contracts.ActionSignInCommandLine, t.describe())
	return t.ID, nil
}

func revoked(ctx context.Context, q postgres.Querier, c message.RevokeToken) (token, error) {
	return tokens.Get(ctx, q, string(c.TokenID))
}

func (*state) revokeToken(step *kernel.Step, _ message.RevokeToken, t token) (struct{}, error) {
	switch t.Kind {
	case contracts.TokenOwner, contracts.TokenAPI:
		// A node's own can be revoked, since its folder may be out of reach.
		if t.Kind == contracts.TokenOwner && t.Name == "" {
			return struct{}{}, contracts.Problemf(contracts.CodeInvalid, "to replace the owner's token, delete the file token in the data folder and restart the server")
		}
		t.end(step, contracts.ActionRevokeToken)
	default:
		t.end(step, contracts.ActionSignOut)
	}
	return struct{}{}, nil
}

// endTokens ends those that a condition selects, and all that descend from them.
// It keeps the rows, since transcripts and the history name their authors by them.
func endTokens(step *kernel.Step, condition string, args ...any) {
	step.Write(`
		WITH RECURSIVE ended (id) AS (SELECT id FROM tokens WHERE `+condition+` UNION SELECT t.id FROM tokens t JOIN ended ON t.parent_id = ended.id)
		UPDATE tokens SET expires_at = least(expires_at, now(), `+fmt.Sprint("$", len(args)+1)+`) WHERE id IN (SELECT id FROM ended)`, append(args, step.Now)...)
}

func (t token) end(step *kernel.Step, action contracts.Action) {
	if !t.endedBy(step.Now) {
		endTokens(step, `id = $1`, t.ID)
		t.record(step, action, t.describe())
		step.Send(message.AnnounceChange{Subject: contracts.SubjectAccess})
	}
}

// record enters a step in the history of the token's organization, or in the server's if it is confined to none.
func (t token) record(step *kernel.Step, action contracts.Action, detail string) {
	step.Send(message.Record(step, cmp.Or(t.OrganizationID, contracts.ServerHistory), contracts.HistoryEntry{Action: action, Detail: detail}))
}

// Token reads what is known of a token, valid or not.
func Token(ctx context.Context, q postgres.Querier, id contracts.TokenID) (contracts.TokenInfo, error) {
	t, err := tokens.Get(ctx, q, string(id))
	return t.info(), err
}

// TokenFilter selects a page of the tokens that a principal manages.
type TokenFilter struct {
	Principal access.Principal
	// Organization leaves out the API tokens of the others, unless it is empty.
	Organization contracts.OrganizationID
	// After is the last token of the page before.
	After contracts.TokenID
	Limit int
}

// Tokens reads a page of those that have not ended, newest first.
func Tokens(ctx context.Context, q postgres.Querier, filter TokenFilter) (contracts.TokenPage, error) {
	where := filter.Principal.Manages()
	where.And("kind <> 'owner' AND expires_at > now()")
	where.Given("(kind <> 'api' OR organization_id = ?)", string(filter.Organization))
	where.Given("(created_at, id) < (SELECT created_at, id FROM tokens WHERE id = ?)", string(filter.After))
	rows, more, err := tokens.Page(ctx, q, where, "created_at DESC, id DESC", filter.Limit)
	page := contracts.TokenPage{Tokens: make([]contracts.TokenInfo, len(rows))}
	for i, row := range rows {
		if page.Tokens[i] = row.info(); more {
			page.Next = string(row.ID)
		}
	}
	return page, err
}

// NodeTokens reads the owner's token of each node of a cluster.
func NodeTokens(ctx context.Context, q postgres.Querier) (map[contracts.NodeID]contracts.TokenID, error) {
	owners, err := tokens.All(ctx, q, "WHERE kind = 'owner' AND name <> '' AND expires_at IS NULL")
	byNode := map[contracts.NodeID]contracts.TokenID{}
	for _, t := range owners {
		byNode[contracts.NodeID(t.Name)] = t.ID
	}
	return byNode, err
}
