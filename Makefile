VERSION ?= $(shell git describe --tags --dirty --match 'v[0-9]*' 2>/dev/null || echo v0.0.0-$$(git describe --always --dirty 2>/dev/null || echo unknown))
LDFLAGS := -s -w -X github.com/chroaring/chroaring/internal/version.stamped=$(VERSION)
export CGO_ENABLED := 0

# The go command fetches and caches these tools.
LINT := go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
NFPM := go run github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0

# One package at a time: some tests need most of the machine's memory.
TEST := go test -count=1 -p=1 -timeout=40m
OTHER_ENGINES := 26.12 25.8 24.8 23.10 23.6
# test-integration covers these; most choose their own engine.
RUN_ONCE := Killing|Stalled|QueryLog|RowPolicy
DIST ?= dist
FUZZTIME ?= 10m

.PHONY: build hive-jar demo sandbox test lint test-unit test-integration test-model test-versions fuzz bench dist clean

build: need-go
	go build -trimpath -ldflags '$(LDFLAGS)' -o bin/chroaring ./cmd/chroaring

hive-jar: need-java need-mvn
	mvn --batch-mode --quiet --file hive package

demo: need-npm build
	@go run ./tests/demo

sandbox: need-npm build
	@go run ./tests/demo -sandbox

test: need-go need-npm need-java need-mvn need-python3 lint test-unit test-integration test-versions

lint: need-go
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "Run gofmt on: $$unformatted"; exit 1; }
	go build ./...
	go vet ./...
	GOARCH=arm64 go vet ./formats/...
	GOOS=darwin go vet ./cmd/...
	$(LINT) run

test-unit: need-go
	go test -count=1 $$(go list ./... | grep -v /tests/)
	go test -count=1 -tags purego ./formats/...

test-integration: need-go need-npm need-java need-mvn need-python3
	$(TEST) ./tests/...

# test-integration includes this. Here it shows its counts, and may run for any number of cases.
test-model: need-go need-npm need-python3
	go test -count=1 -timeout=0 -v ./tests/model

# 24.8 lacks the lake functions and some settings of the profiles, and cannot open the parts that the upgrade test has.
# A view that throws does not cut its INSERT short.
test-versions: $(OTHER_ENGINES:%=test-clickhouse-%)
	CHROARING_TEST_ENGINE=25.8 $(TEST) ./tests/migrate ./tests/hive -skip '$(RUN_ONCE)'
	CHROARING_TEST_ENGINE=24.8 $(TEST) ./tests/migrate -skip '$(RUN_ONCE)|S3|Lake|ProfilesDoNot|ReleasedVersion|RepeatsNoRow'
	for engine in 25.8 24.8; do CHROARING_TEST_ENGINE=$$engine $(TEST) ./tests/server -run 'Pool|Revision1|CallsAtOnce|Inbox' || exit; done

test-clickhouse-%: need-go need-java need-mvn need-python3
	CHROARING_TEST_ENGINE=$* $(TEST) ./tests/sql

fuzz: need-go
	set -e; for package in $$(go list ./... | grep -v /tests/); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			go test $$package -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 5s; \
		done; \
	done

bench: need-go need-npm need-java need-mvn
	go run ./tests/bench $(BENCHFLAGS)

dist: need-go need-tar need-sha256sum hive-jar
	rm -f '$(DIST)'/chroaring[-_]* '$(DIST)/checksums.txt'
	VERSION='$(VERSION)' LDFLAGS='$(LDFLAGS)' NFPM='$(NFPM)' sh packaging/dist.sh '$(DIST)'

clean:
	rm -rf bin dist hive/target tests/java/*/target tests/java/target

why-go := Go 1.26 or later builds everything
why-npm := npm fetches the embedded ClickHouse
why-java := a JDK 17 builds the Hive jar, and runs the Java library and Spark
why-mvn := Maven builds the Hive jar and the Java peer
why-python3 := Python 3.11 with pip fetches and runs the other ClickHouse versions
need-%:
	@command -v $* >/dev/null || { echo "Please install $*. $(why-$*)" >&2; exit 1; }
