-- +goose Up

-- github-data
CREATE TABLE github_accounts (
    organization_id text PRIMARY KEY,
    site            text NOT NULL,
    number          bigint NOT NULL,
    login           text NOT NULL,
    -- Zero if the App is not installed.
    installation_id bigint NOT NULL,
    suspended       boolean NOT NULL,
    adds_all        boolean NOT NULL,
    stale           boolean NOT NULL,
    new_access      boolean NOT NULL,
    busy            boolean NOT NULL,
    readings        bigint NOT NULL,
    error           text NOT NULL,
    -- It follows app_admissions.
    admitted        boolean NOT NULL DEFAULT false
);
CREATE TABLE github_members (
    organization_id text NOT NULL REFERENCES github_accounts,
    id              bigint NOT NULL,
    login           text NOT NULL,
    owner           boolean NOT NULL,
    PRIMARY KEY (organization_id, id)
);
CREATE INDEX github_members_by_user ON github_members (('user_' || id::text));

-- Who has a role where. Without the App, nothing would tell Foundry that somebody has left.
CREATE VIEW memberships AS
    SELECT g.organization_id, 'user_' || g.id::text AS user_id, g.login, g.owner,
        coalesce(r.role, CASE WHEN g.owner THEN 'admin' ELSE 'member' END) AS role
    FROM github_members g
    JOIN app_admissions USING (organization_id)
    JOIN github_accounts a ON a.organization_id = g.organization_id AND a.installation_id <> 0 AND NOT a.suspended
    LEFT JOIN organization_roles r ON r.organization_id = g.organization_id AND r.user_id = 'user_' || g.id::text;

-- github-mirror. The row of a repository that has been removed stays, so that its name still finds its history.
CREATE TABLE github_repositories (
    id              text PRIMARY KEY,
    organization_id text NOT NULL,
    site            text NOT NULL,
    number          bigint NOT NULL,
    owner_id        bigint NOT NULL,
    full_name       text NOT NULL,
    default_branch  text NOT NULL,
    url             text NOT NULL,
    archived        boolean NOT NULL,
    named_at        timestamptz NOT NULL,
    tracked         boolean NOT NULL,
    unreachable     boolean NOT NULL,
    live_tasks      integer NOT NULL,

    synced_at       timestamptz NOT NULL,
    full_pass_at    timestamptz NOT NULL,
    recent_pass_at  timestamptz NOT NULL,
    requested       integer NOT NULL,
    answered        integer NOT NULL CONSTRAINT github_repositories_answered_was_requested CHECK (answered <= requested),
    failures        integer NOT NULL,
    sync_error      text NOT NULL,
    retry_at        timestamptz NOT NULL,
    denied          text[],

    urgent          text[],
    routine         text[],
    reading         text[],
    reading_urgent  boolean NOT NULL,
    readings        bigint NOT NULL,
    parked          text[],
    paused          boolean NOT NULL,

    -- A digest of its rows in github_collaborators, empty if it has none.
    readers_digest  text NOT NULL DEFAULT ''
);
CREATE INDEX github_repositories_by_name ON github_repositories (lower(full_name));
CREATE INDEX github_repositories_by_organization ON github_repositories (organization_id);
CREATE TABLE github_branches (
    repository_id text NOT NULL,
    name          text COLLATE "C" NOT NULL,
    sha           text NOT NULL,
    PRIMARY KEY (repository_id, name)
);
CREATE TABLE github_pull_requests (
    repository_id text NOT NULL,
    number        integer NOT NULL,
    title         text NOT NULL,
    url           text NOT NULL,
    state         text NOT NULL CONSTRAINT github_pull_requests_state CHECK (state IN ('open', 'closed', 'merged')),
    draft         boolean NOT NULL,
    author        text NOT NULL,
    head_branch   text COLLATE "C" NOT NULL,
    head_sha      text NOT NULL,
    fork          boolean NOT NULL,
    base_branch   text NOT NULL,
    updated_at    timestamptz NOT NULL,
    closed_at     timestamptz NOT NULL,
    PRIMARY KEY (repository_id, number)
);
CREATE TABLE github_reviews (
    repository_id text NOT NULL,
    id            bigint NOT NULL,
    pull          integer NOT NULL,
    author        text NOT NULL,
    state         text NOT NULL,
    url           text NOT NULL,
    submitted_at  timestamptz NOT NULL,
    PRIMARY KEY (repository_id, pull, id)
);
CREATE TABLE github_checks (
    repository_id text NOT NULL,
    sha           text NOT NULL,
    kind          text NOT NULL,
    id            bigint NOT NULL,
    suite         bigint NOT NULL,
    name          text NOT NULL,
    state         text NOT NULL,
    conclusion    text NOT NULL,
    url           text NOT NULL,
    started_at    timestamptz NOT NULL,
    completed_at  timestamptz NOT NULL,
    PRIMARY KEY (repository_id, sha, kind, id)
);
-- The tasks that are told of their pull requests.
CREATE TABLE github_watches (
    repository_id text NOT NULL,
    task_id       text NOT NULL,
    branch        text NOT NULL,
    pull          integer NOT NULL,
    fork          boolean NOT NULL,
    since         timestamptz NOT NULL,
    live          boolean NOT NULL,
    pinned        boolean NOT NULL CONSTRAINT github_watches_only_the_ended_are_pinned CHECK (NOT (pinned AND live)),
    PRIMARY KEY (repository_id, task_id)
);
CREATE INDEX github_watches_by_branch ON github_watches (repository_id, branch);
CREATE INDEX github_watches_by_pull ON github_watches (repository_id, pull) WHERE pull <> 0;
-- Who can read a repository, by any way that GitHub has. The empty user_id stands for every member.
CREATE TABLE github_collaborators (
    repository_id text NOT NULL REFERENCES github_repositories,
    user_id       text NOT NULL,
    writes        boolean NOT NULL,
    PRIMARY KEY (user_id, repository_id)
);
CREATE INDEX github_collaborators_by_repository ON github_collaborators (repository_id);

-- listener
CREATE TABLE github_listeners (
    repository_id text PRIMARY KEY,
    stopped       boolean NOT NULL,
    handle        text NOT NULL,
    label         text NOT NULL,
    since         timestamptz NOT NULL,
    label_since   timestamptz NOT NULL,
    listing       boolean NOT NULL,
    latest        timestamptz NOT NULL,
    marks         jsonb,
    reading       integer NOT NULL,
    readings      bigint NOT NULL,
    due           integer[],
    parked        integer[],
    failures      integer NOT NULL,
    error         text NOT NULL
);
-- The mentions, labels and reviews that have been judged, whether or not they counted.
CREATE TABLE github_seen (
    repository_id text NOT NULL,
    number        integer NOT NULL,
    key           text NOT NULL,
    PRIMARY KEY (repository_id, number, key)
);

-- voice
CREATE TABLE github_voices (
    id            text PRIMARY KEY,
    repository_id text NOT NULL,
    number        integer NOT NULL,
    -- As the commands had them.
    standing      jsonb NOT NULL,
    answers       jsonb,
    reactions     text[],
    version       integer NOT NULL,
    written       integer NOT NULL CONSTRAINT github_voices_written_was_due CHECK (written <= version),
    mark          text NOT NULL,
    comment_id    bigint NOT NULL,
    said          text NOT NULL,
    round         integer NOT NULL,
    failures      integer NOT NULL,
    pausing       boolean NOT NULL
);

-- Written with no actor; see package githubcache.
CREATE TABLE github_cache (
    key     bytea PRIMARY KEY,
    etag    text NOT NULL,
    body    bytea NOT NULL,
    more    boolean NOT NULL,
    used_at timestamptz NOT NULL DEFAULT now()
);

-- Written with no actor; see package webhook. The last five columns are filled by processing.
CREATE TABLE webhook_deliveries (
    id              text PRIMARY KEY,
    number          bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    event           text NOT NULL,
    form            boolean NOT NULL,
    body            bytea NOT NULL,
    received_at     timestamptz NOT NULL DEFAULT now(),
    status          text NOT NULL DEFAULT 'pending'
        CONSTRAINT webhook_deliveries_status CHECK (status IN ('pending', 'processed', 'ignored', 'failed')),
    error           text NOT NULL DEFAULT '' CONSTRAINT webhook_deliveries_failed_has_an_error CHECK ((error <> '') = (status = 'failed')),
    action          text NOT NULL DEFAULT '',
    organization_id text NOT NULL DEFAULT '',
    repository      text NOT NULL DEFAULT ''
);
CREATE INDEX webhook_deliveries_unfinished ON webhook_deliveries (status, number) WHERE status IN ('pending', 'failed');
CREATE INDEX webhook_deliveries_by_organization ON webhook_deliveries (organization_id, number) WHERE organization_id <> '';
