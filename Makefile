# Builds DOIR. `make` gives build/bin/doir, which then works from any directory.
#
#   stage1      the Rust bootstrap, and the compiler's core as the seed compiles it
#   stage2      the whole compiler, compiled by itself until it no longer changes
#   test        every test; FILTER=text runs only the DOIR tests whose names contain the text
#   lint        both formatters' checks, clippy, and the compiler's check of its own source
#   format      formats the Rust and the DOIR
#   bench       the benchmarks, beside whichever other compilers are installed; INTO=docs renews the
#               manual's page
#   csmith      random C programs against gcc; SEEDS=1-1000, LEVELS="-O0 -O2", TARGET=x86_64,
#               and OPTIONS for csmith itself
#   fuzz        damaged inputs for every parser and loader; MINUTES=60, SEED=, TARGET=doir,c, and
#               REPLAY=1 to try again what is saved in build/fuzz
#   random-programs
#               random DOIR programs at compile time and on every target; SEEDS=1-1000, TARGET=mizu
#   test-abi    2,000 generated signatures per target and language, linked with gcc's
#   test-mlir   every program and many random ones, to and from MLIR, against its runner
#   test-install
#               installs with Cargo and from the archive, and tries both with no sources in reach
#   test-tools  installs what test and lint need, on Debian
#   install     copies the compiler, its shell completions and its examples to PREFIX
#   dist        packs it as build/doir-VERSION-SYSTEM.tar.gz

PREFIX ?= /usr/local
CARGO ?= cargo
CARGO_TARGET_DIR ?= target
# Passed to each self-compilation; try --timings or --verify.
BOOTSTRAP_FLAGS ?=

DOIR := build/bin/doir
IMAGE := build/lib/doir/compiler.image
STAGES := build/stages
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
PACKAGE := doir-$(VERSION)-$(shell uname -m)-linux

# A binary that carried the DOIR sources would have to be built again whenever one changed.
CARGO_FLAGS := --release --no-default-features
SUITE = $(CARGO) test $(CARGO_FLAGS) -p doir --test suite --

# Folders are listed too, so that removing a file also rebuilds.
RUST_SOURCES := Cargo.toml Cargo.lock $(wildcard bootstrap/*/Cargo.toml bootstrap/*/build.rs) \
	$(shell find bootstrap/*/src -name '*.rs' -o -type d)
DOIR_SOURCES := $(shell find selfhost backends stdlib -name '*.doir' -o -name '*.h' -o -name '*.html' -o -type d)

# The tests in these folders are malformed or oddly spelled on purpose.
UNFORMATTED := tests/syntax tests/language/text
FORMATTED = $(filter-out $(addsuffix /%,$(UNFORMATTED)),\
	$(shell find $(filter-out build target,$(wildcard *)) -name '*.doir'))

# Compiles the file $(1) with the first prerequisite, an image.
bootstrap = $(DOIR) bootstrap --root . --image $< $(1) -o $@ $(BOOTSTRAP_FLAGS)

.PHONY: all stage1 stage2 test lint format bench csmith random-programs test-abi test-mlir test-install test-tools install dist clean fuzz
.DELETE_ON_ERROR:

all: stage2
stage1: $(STAGES)/seeded.image
stage2: $(IMAGE)

$(DOIR): $(RUST_SOURCES)
	$(CARGO) build $(CARGO_FLAGS) -p doir
	install -D $(CARGO_TARGET_DIR)/release/doir $@

$(STAGES)/seeded.image: $(DOIR) $(DOIR_SOURCES)
	@mkdir -p $(@D)
	$(DOIR) seed --root . selfhost/core.doir -o $@

$(STAGES)/core.image: $(STAGES)/seeded.image
	$(call bootstrap,selfhost/optimising_core.doir)

$(STAGES)/whole.image: $(STAGES)/core.image
	$(call bootstrap,selfhost/main.doir)

$(STAGES)/again.image: $(STAGES)/whole.image
	$(call bootstrap,selfhost/main.doir)

$(IMAGE): $(STAGES)/whole.image $(STAGES)/again.image
	cmp $^
	install -D -m 644 $< $@

test: stage2
ifdef FILTER
	$(SUITE) '$(FILTER)'
else
	$(CARGO) test $(CARGO_FLAGS) --workspace --no-fail-fast
	$(CARGO) test $(CARGO_FLAGS) -p mizu --test machine
endif

test-abi: stage2
	ABI_SIGNATURES=2000 $(SUITE) abi/

test-mlir: stage2
	MLIR_EVERYTHING=1 $(SUITE) mlir_compiling/

# Cargo installs from a repository that holds the working tree. That then goes, with Cargo's copies.
# It takes its checkouts never to change, so without the cleaning it would install an earlier build.
TRIAL := $(CURDIR)/build/trial
REPOSITORY := $(TRIAL)/doir-trial
test-install: dist
	rm -rf "$(TRIAL)" && mkdir -p "$(REPOSITORY)" "$(TRIAL)/archive"
	cp -R $(filter-out build target,$(wildcard *)) "$(REPOSITORY)"
	cd "$(REPOSITORY)" && git init -q && git add . && \
		git -c user.name=doir -c user.email=doir@localhost commit -qm Trial
	$(CARGO) clean --release -p doir
	$(CARGO) install --locked --git "file://$(REPOSITORY)" doir --root "$(TRIAL)/cargo" \
		--target-dir $(CARGO_TARGET_DIR)
	rm -rf "$(REPOSITORY)" "$${CARGO_HOME:-$$HOME/.cargo}"/git/*/doir-trial-*
	tar -C "$(TRIAL)/archive" -xzf build/$(PACKAGE).tar.gz --strip-components=1
	INSTALLATIONS="$(TRIAL)" $(SUITE) installation/

lint: stage2
	$(CARGO) fmt --check
	@echo doir fmt --check; $(DOIR) fmt --check $(FORMATTED)
	$(CARGO) clippy --all-targets -- -D warnings
	for features in '' jit ffi; do \
		$(CARGO) clippy -p mizu --no-default-features --features "$$features" -- -D warnings || exit; \
	done
	$(CARGO) check --locked
	$(DOIR) check --root . selfhost/main.doir

format: $(DOIR)
	$(CARGO) fmt
	@echo doir fmt; $(DOIR) fmt $(FORMATTED)

INTO ?= build
bench: stage2
	python3 bench/run.py --into $(INTO)

MINUTES ?= 60
fuzz: stage2
	FUZZ_MINUTES='$(MINUTES)' FUZZ_SEED='$(SEED)' FUZZ_TARGET='$(TARGET)' FUZZ_REPLAY='$(REPLAY)' \
		$(CARGO) test $(CARGO_FLAGS) -p doir --test fuzz

SEEDS ?= 1-1000
csmith: stage2
	CSMITH_SEEDS='$(SEEDS)' CSMITH_LEVELS='$(LEVELS)' CSMITH_TARGET='$(TARGET)' \
		CSMITH_OPTIONS='$(OPTIONS)' $(SUITE) c/csmith/ --format terse

random-programs: stage2
	python3 tests/random/compare.py $(DOIR) '$(SEEDS)' $(TARGET)

# Each is a command or a file and, after the colon, the Debian package that has it.
TEST_TOOLS := cc:gcc readelf:binutils cmp:diffutils python3:python3 dot:graphviz
TEST_TOOLS += qemu-riscv64:qemu-user riscv64-linux-gnu-gcc:gcc-riscv64-linux-gnu \
	/usr/riscv64-linux-gnu/lib/crt1.o:libc6-dev-riscv64-cross
TEST_TOOLS += cmake:cmake ccache:ccache distccd:distcc csmith:csmith prlimit:util-linux \
	/usr/include/csmith/csmith.h:libcsmith-dev
TEST_TOOLS += gdb-multiarch:gdb-multiarch eu-elflint:elfutils g++:g++
TEST_TOOLS += node:nodejs wasm-validate:wabt chromium:chromium
TEST_TOOLS += zsh:zsh fish:fish vim:vim npm:npm git:git strace:strace
TEST_TOOLS += mlir-opt-19:mlir-19-tools /usr/lib/python3*/ensurepip:python3-venv
# xDSL is not in Debian, so it gets a Python environment of its own.
XDSL := build/xdsl
export PATH := $(PATH):$(CURDIR)/$(XDSL)/bin
TEST_TOOLS += /usr/lib/llvm-19/lib/libmlir_c_runner_utils.so.19.1:libmlir-19
find_tool = $(or $(wildcard $(filter /%,$1)),$(shell command -v $1))
MISSING_PACKAGES = $(strip $(foreach tool,$(TEST_TOOLS),$(if \
	$(call find_tool,$(word 1,$(subst :, ,$(tool)))),,$(word 2,$(subst :, ,$(tool))))))
AS_ROOT = $(if $(filter 0,$(shell id -u)),,sudo)

test-tools:
	$(if $(MISSING_PACKAGES),$(AS_ROOT) apt-get update)
	$(if $(MISSING_PACKAGES),$(AS_ROOT) apt-get install -y $(MISSING_PACKAGES))
	command -v xdsl-opt || { python3 -m venv $(XDSL) && $(XDSL)/bin/pip install xdsl==0.75.0; }
	test -d build/textmate/node_modules/vscode-textmate || npm install --ignore-scripts \
		--prefix build/textmate vscode-textmate@9.3.2 vscode-oniguruma@2.0.1
	$(CARGO) fetch --locked --manifest-path tests/c_projects/sources/Cargo.toml
	$(CARGO) fmt --version || rustup component add rustfmt
	$(CARGO) clippy --version || rustup component add clippy

SHARE = $(DESTDIR)$(PREFIX)/share
completions = mkdir -p "$(SHARE)/$(dir $2)" && $(DOIR) completions $1 > "$(SHARE)/$2"

install: stage2
	install -D $(DOIR) "$(DESTDIR)$(PREFIX)/bin/doir"
	install -D -m 644 $(IMAGE) "$(DESTDIR)$(PREFIX)/lib/doir/compiler.image"
	$(call completions,bash,bash-completion/completions/doir)
	$(call completions,zsh,zsh/site-functions/_doir)
	$(call completions,fish,fish/vendor_completions.d/doir.fish)
	rm -rf "$(SHARE)/doir/examples"
	install -D -m 644 backends/wasm/run.mjs "$(SHARE)/doir/run.mjs"
	cp -R examples "$(SHARE)/doir"

dist: stage2
	rm -rf build/$(PACKAGE)
	$(MAKE) install DESTDIR= PREFIX=build/$(PACKAGE)
	mv build/$(PACKAGE)/share/doir/examples build/$(PACKAGE)
	cp -R README.md LICENSE docs $(wildcard editors) build/$(PACKAGE)
	tar -C build --owner=0 --group=0 -czf build/$(PACKAGE).tar.gz $(PACKAGE)

clean:
	rm -rf build
