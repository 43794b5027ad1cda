-- +goose Up

-- Of the failures, those in which GitHub has refused.
ALTER TABLE github_voices ADD COLUMN refusals integer NOT NULL DEFAULT 0;
