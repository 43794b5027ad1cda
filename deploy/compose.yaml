# Foundry and its PostgreSQL on one machine. docs/reference/installing.md has the steps.
name: foundry

services:
  foundry:
    image: foundry
    pull_policy: build
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy
    ports:
      - 127.0.0.1:7741:7741
    environment:
      FOUNDRY_DATABASE_URL: postgres://foundry:${POSTGRES_PASSWORD:?put one of letters and digits in deploy/.env}@postgres/foundry
    # Any other variable of docs/settings.md.
    env_file:
      - path: foundry.env
        required: false
    volumes:
      - foundry:/var/lib/foundry
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    stop_grace_period: 1m
    security_opt:
      - no-new-privileges:true
      # Only local sandboxes need these three: to make namespaces, to mount in them, and to mount a /proc.
      - seccomp=seccomp.json
      - apparmor=unconfined
      - systempaths=unconfined

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: foundry
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put one of letters and digits in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      # While the database is first made, it answers on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=foundry]
      interval: 2s
      start_period: 1m

volumes:
  foundry:
  postgres:
