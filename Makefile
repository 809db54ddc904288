TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/tidebreak-test
LINT_VERSION := v2.16.0
LINT := $(TOOLS)/golangci-lint-$(LINT_VERSION)/golangci-lint
NFPM_VERSION := v2.48.0
NFPM := $(TOOLS)/nfpm-$(NFPM_VERSION)/nfpm
TARGETS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
# The packages that keep queries.
STORAGE := ./internal/db ./internal/secret ./internal/model/provider ./internal/tool/mcp ./internal/tool/rest ./internal/tool/web ./internal/app ./internal/turn ./internal/turn/journal ./internal/index ./internal/schedule ./internal/team/...
# The end-to-end tests that need PostgreSQL.
TEAM_TESTS = $(shell grep -l '^//go:build.*postgres' e2e/*.go | xargs grep -oh '^func Test[[:alnum:]_]*' | cut -c6- | paste -sd'|' -)
# The race detector needs a C compiler.
RACE := $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)

FUZZTIME ?= 20s
DESKTOP_TAGS := desktop,gtk3,production
NPM := scripts/with-node npm --prefix web --silent

.PHONY: help dev build desktop generate lint test test-all test-postgres test-desktop firefox office soak real-model eval live bench bench-scale bench-documents bench-team bench-web
.PHONY: release test-release keyring fuzz fuzz-api faults limits endurance

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 17

dev: ## Run from source, on a data folder of its own
	TIDEBREAK_DATA_DIR=.cache/data go run ./cmd/tidebreak

build: ## Build bin/tidebreak
	CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o bin/tidebreak ./cmd/tidebreak

desktop: ## Build bin/tidebreak-desktop. Linux needs a C compiler and libwebkit2gtk-4.1-dev.
	go build -tags $(DESKTOP_TAGS) -trimpath -ldflags='-s -w' -o bin/ ./cmd/tidebreak-desktop

generate: web/node_modules/.package-lock.json ## Rebuild the web app's types and web/dist
	$(NPM) run types
	$(NPM) run build

lint: $(LINT) web/node_modules/.package-lock.json ## Lint and type-check all code, and vet it for every system of a release
	$(NPM) run lint
	$(LINT) run --build-tags realparts,realmodel,office,live,keyring,postgres,faults
	for target in linux/arm64 darwin/arm64 windows/amd64; do CGO_ENABLED=0 GOOS=$${target%/*} GOARCH=$${target#*/} go vet ./... || exit; done
	CGO_ENABLED=0 GOOS=windows go vet -tags $(DESKTOP_TAGS) ./cmd/tidebreak-desktop

test: lint ## Lint, and test on SQLite, on PostgreSQL, with real MCP servers and in Chromium
	scripts/check-generated $(MAKE) generate
	scripts/with-bubblewrap scripts/with-node go test $(RACE) -tags realparts ./...
	scripts/with-postgres go test -count=1 $(STORAGE)
	scripts/with-bubblewrap scripts/with-postgres go test -count=1 -tags postgres ./e2e -run '^($(TEAM_TESTS))$$'
	scripts/with-bubblewrap scripts/with-postgres scripts/with-chromium $(NPM) test

test-all: test test-postgres test-desktop firefox office keyring test-release fuzz fuzz-api faults limits soak endurance real-model ## Also run the slow suites

test-postgres: web/node_modules/.package-lock.json ## Run the rest of the Chromium suite on PostgreSQL too
	scripts/with-bubblewrap scripts/with-postgres scripts/with-chromium $(NPM) run test-postgres

test-desktop: $(LINT) web/node_modules/.package-lock.json ## Drive the desktop app under Xvfb, with the containment suite in its webview
	scripts/with-desktop $(MAKE) desktop
	$(LINT) run --build-tags $(DESKTOP_TAGS) ./cmd/tidebreak-desktop
	scripts/with-bubblewrap scripts/with-desktop $(NPM) run test-desktop

firefox: web/node_modules/.package-lock.json ## Try each way out of an app's frame in Firefox
	scripts/with-firefox $(NPM) run test-firefox

office: ## Exchange documents with LibreOffice, pandoc and pdftotext
	scripts/with-office go test -tags office ./internal/extract ./internal/tool/office

keyring: ## Keep secrets in a real gnome-keyring, locked and unlocked
	scripts/with-keyring go test -count=1 -tags keyring ./e2e -run TestKeyring

release: $(NFPM) ## Build archives, Debian packages and checksums into dist/
	NFPM=$(NFPM) TARGETS='$(TARGETS)' DESKTOP_TAGS=$(DESKTOP_TAGS) scripts/release

test-release: ## Install from the package, the archive and a clone, and use each
	$(MAKE) release TARGETS=linux/$$(go env GOARCH)
	scripts/test-release

limits: ## Try each large limit from both sides, with 1 GiB for the server. Linux only.
	scripts/with-bubblewrap go test -count=1 -timeout 30m -v -tags faults ./e2e -run TestLimits

soak: ## Kill the binary 1,000 times in mid-turn, with the race detector in it
	go test -count=1 -timeout 120m -v ./e2e -run TestSoak -kills 1000 -seed $$(date +%s) $(if $(RACE),-races)

fuzz: ## Run every fuzz target for FUZZTIME
	scripts/fuzz $(FUZZTIME)

fuzz-api: ## Send generated requests to every operation, in a sandbox. Linux only.
	TIDEBREAK_TEST_POSTGRES= scripts/with-bubblewrap scripts/with-schemathesis scripts/fuzz-api
	scripts/with-bubblewrap scripts/with-schemathesis scripts/with-postgres scripts/fuzz-api

faults: ## Meet full and read-only disks, killed restores, and a database whose clock jumps. Linux only.
	go test -count=1 -tags faults -exec 'unshare --map-root-user --mount' ./e2e -run TestDisk
	scripts/with-postgres go test -count=1 -tags faults,postgres ./e2e -run TestClock

endurance: ## Keep a server at mixed work for an hour, and look for leaks. Linux only.
	scripts/with-bubblewrap go test -count=1 -timeout 70m -v -tags faults ./e2e -run TestEndurance

real-model: ## Run turns with a small real model on llama.cpp and Ollama
	sh e2e/realmodel/setup.sh
	go test -count=1 -timeout 90m -v -tags realmodel ./e2e/realmodel -run TestRealModel

eval: ## Score a model on twelve tasks: MODEL=PROVIDER/MODEL, or else the small one
	$(if $(MODEL),,sh e2e/realmodel/setup.sh)
	scripts/with-bubblewrap go test -count=1 -timeout 120m -v -tags realmodel ./e2e/realmodel -run TestEval -model '$(MODEL)'

live: ## Hold the providers with a key or address in the environment to the adapters' contract
	go test -count=1 -timeout 60m -v -tags live ./internal/model/strict -run TestLive

bench: build ## Measure beside the floor, pi and Codex
	TIDEBREAK_BIN=$(CURDIR)/bin/tidebreak go run ./bench run $(if $(ONLY),-only $(ONLY)) \
		$(addprefix bench/peers/,tidebreak.sh pi.sh codex.sh floor.sh)
	CGO_ENABLED=0 go test ./e2e -run '^$$' -bench 'Start|Broker' -benchtime 200x
	CGO_ENABLED=0 go test ./internal/model/strict -run '^$$' -bench Step
	CGO_ENABLED=0 go test ./e2e -run '^$$' -bench 'Agents|Fork' -benchtime 5x
	CGO_ENABLED=0 go test ./internal/index -run '^$$' -bench Search -benchtime 20x
	scripts/with-bubblewrap scripts/with-node go test -tags realparts ./internal/tool/rest ./internal/tool/shell -run '^$$' -bench .

bench-scale: ## Time each feature at ten times the usual size, 1,000 turns at once, a restart, and an idle server
	CGO_ENABLED=0 go test -timeout 30m ./e2e -run '^$$' -bench Scale -benchtime 500ms
	CGO_ENABLED=0 go test -timeout 30m ./e2e -run '^$$' -bench 'ThousandTurns|Restart|Idle' -benchtime 1x

bench-documents: ## Measure reading documents beside markitdown
	scripts/with-office scripts/with-markitdown go test -timeout 30m -tags office ./internal/extract -run '^$$' -bench Documents -benchtime 1x

bench-team: ## Measure 1,000 turns at once on PostgreSQL, beside LangGraph
	CGO_ENABLED=0 scripts/with-postgres go test -timeout 60m -tags postgres ./e2e -run '^$$' -bench Team -benchtime 1x

bench-web: web/node_modules/.package-lock.json ## Measure the web app in Chromium
	scripts/with-chromium $(NPM) run bench

web/node_modules/.package-lock.json: web/package-lock.json
	$(NPM) ci --ignore-scripts

$(LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

$(NFPM):
	GOBIN=$(@D) go install github.com/goreleaser/nfpm/v2/cmd/nfpm@$(NFPM_VERSION)
