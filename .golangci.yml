version: "2"

run:
  build-tags: [live, agents, providers, crash, soak, install, deploy]

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/foundry-agents/foundry]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: none
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errcheck
    - errorlint
    - forbidigo
    - gocheckcompilerdirectives
    - gocritic
    - govet
    - ineffassign
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - sloglint
    - staticcheck
    - unconvert
    - unparam
    - unused
    - usestdlibvars
    - usetesting
    - wastedassign

  exclusions:
    rules:
      # Where the result of Close matters, as after a write, the code checks it.
      - linters: [errcheck]
        text: 'Error return value of `.*\.(Close|CloseNow)` is not checked'
      # Foundry is required to use the library at this path.
      - linters: [staticcheck]
        text: 'SA1019: .*(nhooyr\.io/websocket|github\.com/coder/websocket)'
      # A test's helper may take a parameter for the reader's sake.
      - linters: [unparam]
        path: _test\.go$
      # Tests and the API's client are not the server, and have no outbound transport.
      - linters: [forbidigo]
        path: _test\.go$|^contracts/client/

  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    forbidigo:
      analyze-types: true
      forbid:
        - pkg: ^net/http$
          pattern: ^http\.(DefaultTransport|DefaultClient|Get|Head|Post|PostForm|ProxyFromEnvironment)$
          msg: it ignores the server's proxy and CA settings; take the transport that internal/outbound builds
    govet:
      enable: [nilness, unusedwrite]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
    # A line gets its request, task and session from its context.
    sloglint:
      context: scope
    usetesting:
      context-background: true
      context-todo: true

    # The layout. Every rule whose files match applies, and within a rule the
    # longer of an allowed and a denied prefix wins.
    depguard:
      rules:
        contracts:
          list-mode: lax
          files: ["${base-path}/contracts/**"]
          allow: [github.com/foundry-agents/foundry/contracts]
          deny:
            - pkg: github.com/foundry-agents/foundry/
              desc: contracts is offered to other programs, and imports nothing else of ours

        actors:
          list-mode: lax
          files: ["${base-path}/actors/**", "!${base-path}/actors/kernel/**", "!$test"]
          allow:
            - github.com/foundry-agents/foundry/actors/kernel
            - github.com/foundry-agents/foundry/actors/message
          deny:
            - pkg: github.com/foundry-agents/foundry/actors/
              desc: actors never import each other; send a command from actors/message

        below-the-api:
          files: ["${base-path}/actors/**"]
          deny:
            - pkg: github.com/foundry-agents/foundry/internal/api
              desc: imports run from the API to the actors
            - pkg: github.com/foundry-agents/foundry/internal/hub
              desc: actors and the hub share only internal/eventlog
            - pkg: github.com/foundry-agents/foundry/internal/server
              desc: the server assembles the actors
            - pkg: github.com/foundry-agents/foundry/internal/cli
              desc: the CLI is a client of the API

        kernel:
          list-mode: lax
          files: ["${base-path}/actors/kernel/**"]
          allow: [github.com/foundry-agents/foundry/actors/kernel]
          deny:
            - pkg: github.com/foundry-agents/foundry/actors/
              desc: the kernel knows no actor and no command

        hub:
          files: ["${base-path}/internal/hub/**"]
          deny:
            - pkg: github.com/foundry-agents/foundry/actors
              desc: the server hands the hub its snapshots

        agent:
          files: ["${base-path}/internal/agent/**", "${base-path}/internal/acpagent/**"]
          deny:
            - pkg: github.com/foundry-agents/foundry/actors
              desc: the agent knows a model, a sandbox and an event sink
            - pkg: github.com/foundry-agents/foundry/integrations/postgres
              desc: the agent also runs with no database
            - pkg: github.com/jackc/pgx
              desc: the agent also runs with no database

        sandbox-and-gateway:
          files: ["${base-path}/internal/sandbox/**", "${base-path}/internal/gateway/**"]
          deny:
            - pkg: github.com/foundry-agents/foundry/actors
              desc: the server hands down the policy
            - pkg: github.com/foundry-agents/foundry/internal/agent
              desc: imports run from the agent to the sandbox
            - pkg: github.com/jackc/pgx
              desc: only actors keep state

        # The guest is copied into every sandbox, so it stays small.
        guest:
          list-mode: strict
          files:
            - ${base-path}/internal/guest/**
            - ${base-path}/internal/guestapi/**
            - ${base-path}/cmd/foundry-guest/**
            - "!$test"
          allow:
            - $gostd
            - golang.org/x/sys
            - golang.org/x/term
            - github.com/coder/acp-go-sdk
            - github.com/creack/pty
            - github.com/hashicorp/yamux
            - github.com/bmatcuk/doublestar
            - github.com/foundry-agents/foundry/internal/guest

        cli:
          files: ["${base-path}/internal/cli/**"]
          deny:
            - pkg: github.com/foundry-agents/foundry/internal/server
              desc: the CLI is a client of the API; cmd/foundry wires in `serve`
            - pkg: github.com/foundry-agents/foundry/actors
              desc: the CLI is a client of the API

        host-driver:
          files:
            - $all
            - "!${base-path}/integrations/sandbox/host/**"
            - "!${base-path}/internal/solo/**"
            - "!${base-path}/cmd/foundry/**"
          deny:
            - pkg: github.com/foundry-agents/foundry/integrations/sandbox/host$
              desc: host is no sandbox, so it is for `foundry exec` alone

        browser:
          files: [$all, "!${base-path}/internal/cli/**", "!${base-path}/internal/demo/**"]
          deny:
            - pkg: github.com/foundry-agents/foundry/internal/browser
              desc: it starts a program for the person at the terminal, which the server never does

        person:
          files: [$all, "!${base-path}/internal/cli/**", "!${base-path}/internal/gitfolder/**"]
          deny:
            - pkg: github.com/foundry-agents/foundry/internal/gitfolder
              desc: it runs git in the folder of the person at the terminal, and the server never runs git
            - pkg: github.com/foundry-agents/foundry/internal/editor
              desc: it starts a program for the person at the terminal, which the server never does
            - pkg: github.com/foundry-agents/foundry/integrations/tmux
              desc: it drives the tmux of the person at the terminal, which the server never does

        solo:
          files: [$all, "!${base-path}/internal/solo/**", "!${base-path}/internal/cli/**"]
          deny:
            - pkg: github.com/foundry-agents/foundry/internal/solo
              desc: it runs commands with no sandbox, which the server never does

        anthropic-sdk:
          files: [$all, "!${base-path}/integrations/model/anthropic/**"]
          deny:
            - pkg: github.com/anthropics/anthropic-sdk-go
              desc: only its adapter, integrations/model/anthropic, imports the SDK

        openai-sdk:
          files: [$all, "!${base-path}/integrations/model/openai/**"]
          deny:
            - pkg: github.com/openai/openai-go
              desc: only its adapter, integrations/model/openai, imports the SDK

        model-adapters:
          files: [$all, "!${base-path}/cmd/**", "!$test"]
          deny:
            - pkg: github.com/foundry-agents/foundry/integrations/model/anthropic
              desc: the SDK is slow to build and link; wire the adapter in under cmd
            - pkg: github.com/foundry-agents/foundry/integrations/model/openai
              desc: the SDK is slow to build and link; wire the adapter in under cmd

        go-github:
          files: [$all, "!${base-path}/integrations/github/**"]
          deny:
            - pkg: github.com/google/go-github
              desc: GitHub is reached through integrations/github

        protoactor:
          files: [$all, "!${base-path}/actors/kernel/**"]
          deny:
            - pkg: github.com/asynkron/protoactor-go
              desc: actors are written against actors/kernel

        stand-ins:
          files:
            - $all
            - "!$test"
            - "!${base-path}/internal/standin/**"
            - "!${base-path}/internal/e2e/**"
            - "!${base-path}/internal/demo/**"
            - "!${base-path}/cmd/foundry-demo/**"
          deny:
            - pkg: github.com/foundry-agents/foundry/internal/standin
              desc: the foundry binary contains no stand-in

        git-libraries:
          files: [$all]
          deny:
            - pkg: github.com/go-git/
              desc: &no-git the server holds no git state; git runs in a sandbox
            - {pkg: gopkg.in/src-d/go-git, desc: *no-git}
            - {pkg: github.com/libgit2/, desc: *no-git}
            - {pkg: github.com/gogs/git-module, desc: *no-git}
            - {pkg: github.com/ldez/go-git-cmd-wrapper, desc: *no-git}

        subprocesses:
          files:
            - $all
            - "!$test"
            - "!${base-path}/**/*test/*.go"
            - "!${base-path}/internal/mcp/mcptest/**"
            - "!${base-path}/internal/acpagent/acptest/**"
            - "!${base-path}/integrations/postgres/**"
            - "!${base-path}/integrations/sandbox/**"
            - "!${base-path}/integrations/tmux/**"
            - "!${base-path}/internal/guest/**"
            - "!${base-path}/internal/browser/**"
            - "!${base-path}/internal/editor/**"
            - "!${base-path}/internal/gitfolder/**"
            - "!${base-path}/internal/standin/**"
            - "!${base-path}/internal/demo/**"
            - "!${base-path}/internal/e2e/**"
          deny:
            - pkg: os/exec
              desc: the server starts only its database and its sandboxes; run commands in a sandbox
