-- +goose Up

-- session
CREATE TABLE sessions (
    id            text PRIMARY KEY,
    task_id       text NOT NULL,
    sandbox_id    text NOT NULL,
    analyst       boolean NOT NULL,
    agent         text NOT NULL CONSTRAINT sessions_agent CHECK (agent <> '' AND (agent = 'foundry' OR NOT analyst)),
    title         text NOT NULL,
    model         text NOT NULL,
    permissions   text NOT NULL CONSTRAINT sessions_permissions CHECK (permissions IN ('read-only', 'read-write', 'full')),
    situation     text NOT NULL,
    permit        integer NOT NULL,
    paused        boolean NOT NULL,
    closed        boolean NOT NULL,
    received      integer NOT NULL,
    queued        integer NOT NULL,
    held          integer NOT NULL,
    resuming      boolean NOT NULL,
    turns         integer NOT NULL,
    error         text NOT NULL,

    running       boolean NOT NULL,
    leg           integer NOT NULL,
    halting       boolean NOT NULL,
    ending        text NOT NULL,
    waiting       boolean NOT NULL,
    -- These are json, since jsonb refuses a NUL in what a model has written.
    question      json,
    plan          json,
    pairing       jsonb,
    spent         jsonb NOT NULL,
    turn_spent    jsonb NOT NULL,
    turn_requests integer NOT NULL,

    length        integer NOT NULL,
    line          integer NOT NULL,
    mark_line     integer NOT NULL,
    mark_length   integer NOT NULL,

    -- Whose message or answer the agent has last acted on.
    spender       text NOT NULL DEFAULT '',
    stopped       boolean NOT NULL,

    led           boolean NOT NULL,
    staged        boolean NOT NULL,
    replied       boolean NOT NULL,
    -- As the commands had them.
    stage         json,
    releasing     jsonb,
    ticket        jsonb NOT NULL,
    delay         text NOT NULL,

    CONSTRAINT sessions_only_a_turn_halts_or_waits CHECK (running OR NOT (halting OR waiting)),
    CONSTRAINT sessions_a_turn_halts_to_end CHECK (ending = '' OR halting),
    CONSTRAINT sessions_a_question_is_waited_on CHECK (question IS NULL OR waiting)
);
CREATE TABLE session_inbox (
    session_id text NOT NULL,
    position   integer NOT NULL,
    -- It is empty for a notice.
    message_id text NOT NULL,
    mode       text NOT NULL,
    due        boolean NOT NULL,
    user_id    text NOT NULL,
    token_id   text NOT NULL,
    sent_at    timestamptz NOT NULL,
    -- It is JSON, here and in the record.
    entry      bytea NOT NULL,
    PRIMARY KEY (session_id, position)
);
CREATE TABLE session_record (
    session_id text NOT NULL,
    -- Each rewind begins a line, with a copy of the start of an earlier one.
    line       integer NOT NULL,
    position   integer NOT NULL,
    turn       integer NOT NULL,
    entry      bytea NOT NULL,
    PRIMARY KEY (session_id, line, position)
);
