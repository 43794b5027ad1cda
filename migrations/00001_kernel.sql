-- +goose Up

-- One row for each actor that has ever been activated.
CREATE TABLE actors (
    address text PRIMARY KEY,
    -- Raised by each activation. Only the holder of the latest value can commit.
    fence   bigint NOT NULL,
    -- The number of the last letter that the actor put in the outbox.
    sent    bigint NOT NULL DEFAULT 0,
    -- Whether the actor has slow work to do, and so must be woken after a crash.
    owed    boolean NOT NULL DEFAULT false,
    -- Whether the actor has been deleted, and takes no more commands.
    erased  boolean NOT NULL DEFAULT false
) WITH (fillfactor = 70);
CREATE INDEX actors_owed ON actors (address) WHERE owed;

-- Commands that actors have sent, until the receiver's commit deletes them.
-- A timer is a named letter that is due later.
CREATE TABLE outbox (
    sender   text NOT NULL,
    number   bigint NOT NULL,
    envelope bytea NOT NULL,
    due_at   timestamptz NOT NULL,
    timer    text,
    -- Set on a letter that its receiver cannot handle. It is not delivered again.
    failure  text,
    PRIMARY KEY (sender, number)
);
CREATE UNIQUE INDEX outbox_one_timer_of_a_name ON outbox (sender, timer) WHERE timer IS NOT NULL;
CREATE INDEX outbox_due ON outbox (due_at) WHERE failure IS NULL;

-- The answers to commands that came from outside the outbox, for their retries.
CREATE TABLE receipts (
    address     text NOT NULL,
    command_id  text NOT NULL,
    fingerprint bytea NOT NULL,
    reply       bytea NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT now(),
    CONSTRAINT receipts_once PRIMARY KEY (address, command_id)
);
CREATE INDEX receipts_age ON receipts USING brin (created_at);

-- data is JSON. It is bytea because jsonb refuses the NUL that tool output holds.
CREATE TABLE events (
    topic text NOT NULL,
    seq   bigint NOT NULL CONSTRAINT events_seq_from_one CHECK (seq >= 1),
    type  text NOT NULL,
    time  timestamptz NOT NULL,
    data  bytea NOT NULL,
    PRIMARY KEY (topic, seq)
);
-- The events that make a session unread, so that finding one never walks through the pieces of a reply.
CREATE INDEX events_news ON events (topic, seq) WHERE type IN ('message.assistant', 'question.asked', 'turn.finished');

-- Aborts the transaction unless ok, so that a commit with guards takes one round trip.
-- +goose StatementBegin
CREATE FUNCTION require(ok boolean, code text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF NOT ok THEN
        RAISE EXCEPTION 'a guard of the commit failed' USING ERRCODE = code;
    END IF;
END
$$;
-- +goose StatementEnd
