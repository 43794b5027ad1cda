-- +goose Up

-- Each table has one owner, named above it. No foreign key crosses owners,
-- because their rows are written by different commits.

-- server
CREATE TABLE installation (
    -- Marks this installation's sandboxes at a provider that others use too.
    id text NOT NULL
);
CREATE UNIQUE INDEX installation_is_one ON installation ((true));
-- Each node of a cluster writes its own row, and any of them ends the term of one that has fallen silent.
CREATE TABLE nodes (
    id         text PRIMARY KEY,
    name       text NOT NULL,
    address    text NOT NULL,
    version    text NOT NULL,
    capacity   integer NOT NULL,
    kinds      text[] NOT NULL,
    key_check  bytea NOT NULL,
    run        text NOT NULL,
    term       text NOT NULL,
    stopped    boolean NOT NULL,
    seen_at    timestamptz NOT NULL,
    expires_at timestamptz NOT NULL,
    CONSTRAINT nodes_stopped_is_no_member CHECK (NOT stopped OR term = '')
);

-- app
CREATE TABLE app_organizations (
    id    text PRIMARY KEY,
    login text NOT NULL
);
CREATE TABLE app_settings (
    key    text PRIMARY KEY,
    -- Encrypted with the server's key.
    sealed bytea NOT NULL
);
-- Only the members of these organizations can sign in.
CREATE TABLE app_admissions (
    organization_id text PRIMARY KEY
);
CREATE TABLE app_drains (
    node_id text PRIMARY KEY,
    run     text NOT NULL
);

-- announcer
CREATE TABLE announcer (
    id         text PRIMARY KEY,
    sending    text NOT NULL,
    held_until timestamptz NOT NULL,
    failure    text NOT NULL,
    failed_at  timestamptz NOT NULL,
    lost       integer NOT NULL
);
CREATE TABLE announcements (
    id        text PRIMARY KEY,
    position  bigint NOT NULL,
    task_id   text NOT NULL,
    body      bytea NOT NULL,
    queued_at timestamptz NOT NULL,
    attempts  integer NOT NULL,
    due_at    timestamptz NOT NULL
);

-- scheduler
CREATE TABLE slots (
    task_id             text PRIMARY KEY,
    arrival             bigint GENERATED ALWAYS AS IDENTITY,
    ticket              integer NOT NULL,
    -- The place that the task was last told, which is 0 once it may run.
    place               integer NOT NULL,
    organization_id     text NOT NULL,
    repository_id       text NOT NULL,
    sandbox_provider_id text NOT NULL
);
CREATE INDEX slots_by_arrival ON slots (arrival);
CREATE TABLE snapshots (
    -- The task that it was built in, whose id is its name at the provider.
    task_id             text PRIMARY KEY,
    organization_id     text NOT NULL,
    repository_id       text NOT NULL,
    sandbox_provider_id text NOT NULL,
    status              text NOT NULL CONSTRAINT snapshots_status CHECK (status IN ('queued', 'building', 'ready', 'failed')),
    commit              text NOT NULL,
    error               text NOT NULL,
    created_at          timestamptz NOT NULL,
    node_id             text NOT NULL DEFAULT ''
);
CREATE UNIQUE INDEX snapshots_one_of_each_status ON snapshots (organization_id, repository_id, sandbox_provider_id, node_id, status);

-- Written with no actor; see package blob.
CREATE TABLE blob_chunks (
    task_id    text NOT NULL,
    blob_id    text NOT NULL,
    position   integer NOT NULL,
    owner      text NOT NULL,
    data       bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (task_id, blob_id, position)
);
-- Uploads that wait for a message to cite them are pruned by age; see package blob.
CREATE INDEX blob_chunks_uploads ON blob_chunks (created_at) WHERE owner = 'upload';
