PREFIX ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)

GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := .tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
NFPM_VERSION := v2.48.0
NFPM := .tools/nfpm-$(NFPM_VERSION)/nfpm
OASDIFF_VERSION := v1.39.0
OASDIFF := .tools/oasdiff-$(OASDIFF_VERSION)/oasdiff
DEPLOY_PACKAGES := docker-compose=5.5.1 etcd=3.4.16 kubernetes-client=1.34.3 kubernetes-server=1.34.3
DEPLOY_TOOLS := .tools/deploy-$(firstword $(shell echo $(DEPLOY_PACKAGES) | cksum))
SCRIPTS := .ci/run .ci/check-api .ci/check-generated .ci/check-words .ci/list-skips .ci/test-fuzz .ci/test-providers deploy/prerequisites deploy/install-node deploy/find-chromium \
	deploy/dist $(addprefix deploy/debian/,postinst prerm postrm) integrations/sandbox/gitwrapper/git.sh $(wildcard internal/sandbox/scripts/*.sh)

# The programs, the linter and the end-to-end tests all compile with these
# settings and no others, such as -trimpath, so that they share one build cache.
export CGO_ENABLED := 0
GO_BUILD = go build -ldflags '-X main.version=$(VERSION)'

# Only a release has -trimpath, so each of its platforms is compiled anew.
DIST ?= dist
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
DIST_FLAGS ?= -trimpath

RELEASED_API := contracts/testdata/openapi.released.json

# A container or a hosted sandbox need not have the server's architecture.
OTHER_ARCH = $(filter-out $(shell go env GOARCH),amd64 arm64)

# These link the model SDKs, which take minutes to compile again for the race detector.
SDK_PACKAGES := ./cmd/... $(addprefix ./integrations/model/,anthropic openai internal/conformance)
E2E_PACKAGES := ./internal/e2e/...
CRASH_FLAGS = $(if $(FAULTS),-faults $(FAULTS)) $(if $(SEED),-seed $(SEED)) $(if $(STRIDE),-stride $(STRIDE))
SOAK_FLAGS = $(if $(TASKS),-tasks $(TASKS)) $(if $(SUBSCRIBERS),-subscribers $(SUBSCRIBERS)) $(if $(QUEUED),-queued $(QUEUED)) \
	$(if $(PROFILES),-profiles $(abspath $(PROFILES)))

# deploy/install-node puts a Node here when the machine's is too old.
export PATH := $(CURDIR)/.tools/node/bin:$(PATH)

# Each of these is written last by the step that it stands for. The app's folders
# are among its sources, so that removing a file builds it again.
WEB_MODULES := web/node_modules/.package-lock.json
WEB_APP := web/dist/app/index.html
WEB_SOURCES := $(shell find web/src $(wildcard web/public)) $(wildcard web/*.html web/*.json web/vite.config.ts)

# REPO and ONLY reach their programs through the environment, so neither make nor a shell interprets them.
unexport REPO ONLY
export LIVE_REPO := $(value REPO)
export BENCH_ONLY := $(value ONLY)

.DEFAULT_GOAL := help
.NOTPARALLEL:
.PHONY: help run demo build build-web test test-web test-agents test-providers test-fuzz test-crash test-crash-mutants test-cluster build-crash test-soak test-all test-live bench build-bench lint generate check-generated check-api release-api install dist test-install test-deploy clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

run: prerequisites-run build ## Install what is missing, build, and start the server
	exec bin/foundry serve --print-link

demo: prerequisites-run build ## The same with no account or key, on stand-ins for GitHub and a model
	$(GO_BUILD) -o bin/foundry-demo ./cmd/foundry-demo
	exec bin/foundry-demo

build: $(if $(filter no,$(WEB)),,build-web) ## Build bin/foundry with the web app (WEB=no skips that), and bin/foundry-guest for its Linux sandboxes
	$(GO_BUILD) -o bin/foundry ./cmd/foundry
	GOOS=linux $(GO_BUILD) -o bin/foundry-guest ./cmd/foundry-guest
	GOOS=linux GOARCH=$(OTHER_ARCH) $(GO_BUILD) -o bin/foundry-guest-$(OTHER_ARCH) ./cmd/foundry-guest

build-web: $(WEB_APP)

$(WEB_APP): $(WEB_MODULES) $(WEB_SOURCES)
	@deploy/prerequisites web
	cd web && npm run build

$(WEB_MODULES): web/package-lock.json
	@deploy/prerequisites web
	cd web && npm ci --no-audit --no-fund

test: prerequisites-test build-web ## Install what is missing and run the tests
	CGO_ENABLED=1 go test -race -timeout 30m $$(go list ./... | grep -vxF "$$(go list $(SDK_PACKAGES) $(E2E_PACKAGES))")
	go test $(SDK_PACKAGES)
	go test -count=1 -timeout 30m $(E2E_PACKAGES)
	go test -C bench ./...
	@$(MAKE) --no-print-directory test-web
	@.ci/list-skips

test-web: prerequisites-test build prerequisites-browser ## Run only the web app's tests: its units, and then Chromium on the built programs
	$(GO_BUILD) -o bin/foundry-stage ./internal/e2e/foundry-stage
	cd web && npm test
	cd web && npm run e2e

test-agents: prerequisites-test ## Install Claude Code, Codex and OpenCode, and drive them in sandboxes on the scripted model
	go test -tags agents -count=1 -timeout 30m -run '^TestRealAgents$$' ./internal/e2e

test-providers: prerequisites-providers ## Run the conformance suite and the main job on a private Docker daemon, and on stand-ins for E2B and Daytona
	@.ci/test-providers

test-fuzz: prerequisites-test ## Run every fuzzer briefly from its seeds; takes EXECUTIONS, SEED and FUZZERS=pattern
	@.ci/test-fuzz

test-crash: build-crash ## Kill the server, PostgreSQL and sandboxes under load, and check that nothing is lost or done twice; takes FAULTS, SEED and STRIDE
	@cd internal/crash && ../../bin/foundry-crash -test.skip '^Test(Mutants|Cluster)' $(CRASH_FLAGS)

test-crash-mutants: build-crash ## Show that test-crash fails without the fence, the command ids or the outbox sweep
	@cd internal/crash && ../../bin/foundry-crash -test.run '^TestMutants$$' $(CRASH_FLAGS)

test-cluster: build-crash ## The same workload and checks on three nodes that join, drain, die, pause and restart; takes FAULTS and SEED
	@cd internal/crash && ../../bin/foundry-crash -test.run '^TestCluster' $(CRASH_FLAGS)

# `go test` would print its own line after the count of violations.
build-crash: prerequisites-test
	@go test -c -tags crash -o bin/foundry-crash ./internal/crash

test-soak: prerequisites-test ## Run many tasks and subscribers, check that the server levels off, and print what each costs; takes TASKS, SUBSCRIBERS, QUEUED and PROFILES
	@go test -c -tags crash,soak -o bin/foundry-soak ./internal/crash
	@cd internal/crash && ../../bin/foundry-soak -test.run '^TestSoak$$' $(SOAK_FLAGS)

test-install: prerequisites-test build-web $(NFPM) ## Run the main job from the archive, the .deb, `make install` and `go install`
	go mod download
	go test -tags install -count=1 -timeout 30m -run '^TestInstalled' ./internal/e2e

test-deploy: $(DEPLOY_TOOLS) ## Check deploy/ with Compose and with a Kubernetes API server; needs micromamba
	go test -tags deploy -count=1 -timeout 10m ./deploy -tools "$(CURDIR)/$(DEPLOY_TOOLS)/bin"

test-all: test test-agents test-providers test-fuzz test-crash test-cluster test-install ## The tests and the slow suites

test-live: ## With REPO=OWNER/NAME, run the main job on real GitHub and a real model, with your credentials
	@test -n "$$LIVE_REPO" || { echo 'Name a repository that the test may push to: make test-live REPO=OWNER/NAME' >&2; exit 2; }
	@deploy/prerequisites run
	go test -tags live -count=1 -v -timeout 30m -run '^TestLive$$' ./internal/e2e -repo "$$LIVE_REPO"

# Stdout is for the figures alone. The benchmarks run a PostgreSQL of their own, whatever the caller's server uses.
bench: ## Measure beside references: a table on stderr, JSON lines on stdout; ONLY=prefix selects figures
	@FOUNDRY_DATABASE_URL= $(MAKE) --no-print-directory prerequisites-run build build-bench prerequisites-browser >&2
	@exec bin/foundry-bench -foundry bin/foundry -only "$$BENCH_ONLY"

build-bench:
	go build -C bench -o ../bin/foundry-bench .

# The import rules are the server's layout. The benchmarks start programs, and use stand-ins and peers.
lint: prerequisites-lint $(GOLANGCI_LINT) $(WEB_MODULES) ## Check the code, the import rules, the scripts and the vocabulary
	$(GOLANGCI_LINT) run --allow-serial-runners ./...
	cd bench && ../$(GOLANGCI_LINT) run --allow-serial-runners --disable depguard ./...
	cd web && npm run lint
	shellcheck $(SCRIPTS)
	.ci/check-words

generate: $(WEB_MODULES) ## Write the generated files
	go generate ./...
	go generate -C bench ./...
	cd web && npm run generate

check-generated: ## Fail if the generated files, or either module's go.mod or go.sum, were out of date
	.ci/check-generated

check-api: $(OASDIFF) ## Fail if contracts/openapi.json would break a client of the last release
	@deploy/prerequisites web
	.ci/check-api $(OASDIFF) $(RELEASED_API) contracts/openapi.json

release-api: ## When releasing, make contracts/openapi.json what check-api compares with
	cp contracts/openapi.json $(RELEASED_API)

dist: build-web $(NFPM) ## Build archives, Debian packages and checksums in dist/; takes VERSION and PLATFORMS="linux/amd64 …"
	@NFPM=$(NFPM) DIST_FLAGS='$(DIST_FLAGS)' deploy/dist "$(DIST)" "$(VERSION)" $(PLATFORMS)

install: build ## Install the programs in PREFIX/bin (default /usr/local)
	mkdir -p "$(DESTDIR)$(PREFIX)/bin"
	install -m 0755 bin/foundry bin/foundry-guest bin/foundry-guest-$(OTHER_ARCH) "$(DESTDIR)$(PREFIX)/bin"

clean: ## Remove what was built, and the tools in .tools and web/node_modules
	rm -rf bin dist .tools $(addprefix web/,node_modules dist/app test-results playwright-report)

prerequisites-%:
	@deploy/prerequisites $*

$(GOLANGCI_LINT):
	@echo 'Installing golangci-lint $(GOLANGCI_LINT_VERSION) in .tools'
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

$(NFPM):
	@echo 'Installing nfpm $(NFPM_VERSION) in .tools'
	GOBIN="$(CURDIR)/$(@D)" go install github.com/goreleaser/nfpm/v2/cmd/nfpm@$(NFPM_VERSION)

$(OASDIFF):
	@echo 'Installing oasdiff $(OASDIFF_VERSION) in .tools'
	GOBIN="$(CURDIR)/$(@D)" go install github.com/oasdiff/oasdiff@$(OASDIFF_VERSION)

$(DEPLOY_TOOLS):
	@command -v micromamba >/dev/null || { echo 'This needs micromamba, to install $(DEPLOY_PACKAGES) from conda-forge.' >&2; exit 1; }
	@echo 'Installing $(DEPLOY_PACKAGES) in .tools'
	micromamba create --quiet --yes --prefix "$(CURDIR)/$@" --override-channels --channel conda-forge $(DEPLOY_PACKAGES) || { rm -rf $@; exit 1; }
