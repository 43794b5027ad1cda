package contracts

import "time"

// Role is what a token may do in its organization. Each role includes those before it.
type Role string

// The roles.
const (
	// RoleViewer reads.
	RoleViewer Role = "viewer"
	// RoleMember creates, steers, publishes and archives tasks.
	RoleMember Role = "member"
	// RoleAdmin adds and removes repositories, sees webhook deliveries and creates tokens.
	RoleAdmin Role = "admin"
)

// TokenPrefix lets people and secret scanners tell what a token is for.
const TokenPrefix = "foundry_"

// The lifetimes of an API token.
const (
	DefaultTokenLifetime = 90 * 24 * time.Hour
	MaxTokenLifetime     = 365 * 24 * time.Hour
)

// MaxTokenDepth is how many tokens and sign-ins one can descend from.
const MaxTokenDepth = 32

// TokenKind says how a token has come about.
type TokenKind string

// The kinds of token. A browser's and a command line's are sign-ins.
const (
	// TokenOwner is in the server's data folder.
	TokenOwner   TokenKind = "owner"
	TokenAPI     TokenKind = "api"
	TokenBrowser TokenKind = "browser"
	TokenCLI     TokenKind = "cli"
)

// CreateTokenRequest asks for a token that is confined to one organization.
type CreateTokenRequest struct {
	Organization string `json:"organization" doc:"A login or an id."`
	Role         Role   `json:"role" enum:"viewer,member,admin"`
	Name         string `json:"name,omitempty" maxLength:"100" doc:"What it is for."`
	Seconds      int64  `json:"seconds,omitempty" minimum:"1" doc:"How long it lasts: 90 days by default, 365 at most, and no longer than an API token that asks for it."`
	Author       string `json:"author,omitempty" maxLength:"500" doc:"Whom it stands for, and its commits name, as NAME <EMAIL>. Only the server's owner may say; by default it stands for its maker."`
}

// TokenInfo is what is known of an API token or a sign-in.
type TokenInfo struct {
	ID             TokenID        `json:"id"`
	Kind           TokenKind      `json:"kind" enum:"owner,api,browser,cli"`
	Name           string         `json:"name,omitempty" doc:"For a command line, that of its host."`
	UserID         UserID         `json:"userId" doc:"Whom it acts for."`
	OrganizationID OrganizationID `json:"organizationId,omitempty" doc:"The one that it is confined to, if any."`
	Role           Role           `json:"role" enum:"viewer,member,admin" doc:"The most that it may do. It never has more than its user has now."`
	ParentID       TokenID        `json:"parentId,omitempty" doc:"The token with which it ends, if any."`
	CreatedAt      time.Time      `json:"createdAt"`
	ExpiresAt      time.Time      `json:"expiresAt"`
}

// Token is a new API token.
type Token struct {
	TokenInfo
	Token string `json:"token" doc:"Shown only here; the server keeps a hash."`
}

// TokenPage is one page of tokens, newest first.
type TokenPage struct {
	Tokens []TokenInfo `json:"tokens"`
	Next   string      `json:"next,omitempty" doc:"The cursor of the next page; absent on the last."`
}
