POLICIES := rwo-rollout hook-claims frozen-fields claim-resize recreate-loop claim-protection data-continuity statewarden
PYTHON := bench/check bench/growth bench/repo bench/repo-growth bench/shapes.py bench/timing.py scripts/test-except
LINTERS := $(CURDIR)/.tools/lint/bin
# One part's waits and single-threaded steps are filled with another's work. A number after -j would cap cargo too.
TOGETHER := -j --no-print-directory $(if $(filter output-sync,$(.FEATURES)),--output-sync)

.PHONY: demo check test test-crates test-node test-browser test-programs test-control-plane test-engines test-migrate
.PHONY: test-deployers test-kubewarden test-operators
.PHONY: lint build modules generate playground push bench check-release control-plane registry wasm-toolchain cargo
.PHONY: container-images

# Shows the examples being caught by the built modules.
demo: modules
	@demo="$$(scripts/build-program demo)" && "$$demo"

# Lints, and runs the tests that need no server.
check:
	$(MAKE) $(TOGETHER) lint test-crates test-node

# Lints, and runs every test. The control plane comes last, as it keeps the cores busy by itself.
test:
	$(MAKE) $(TOGETHER) lint test-crates test-node test-browser test-programs
	$(MAKE) test-control-plane test-kubewarden

# Every Rust test that the parts below leave. All say --workspace, as --package would build with other features.
test-crates: modules control-plane registry
	scripts/test-except repo deployers flux_build engines control_plane kubewarden

test-node: playground
	cd js && npm run --silent lint && npm test --silent

test-browser: playground
	scripts/test-browser

# The tests with git, chart servers, Flux and databases.
test-programs: cargo control-plane registry
	cargo test --locked --workspace --no-fail-fast --test repo --test deployers --test flux_build --test engines

# These tests mostly wait for controllers, so more of them run at once than there are cores.
test-control-plane: modules control-plane container-images
	cargo test --locked --workspace --test control_plane -- --test-threads=8

# Installs the chart under Kubewarden's own programs, or says that it is skipped where they are not on PATH.
test-kubewarden: modules control-plane
	cargo test --locked --workspace --test kubewarden -- --nocapture

# Starts real databases on each other's data, and holds the table of engines against what they do.
test-engines: cargo
	cargo test --locked --workspace --test engines -- --include-ignored --nocapture

# Tells a million seeded stories of a migration in memory, and replays some on a control plane. There it also breaks a
# migration off at every write and every request in turn.
test-migrate: modules control-plane
	STATEWARDEN_SEEDS=0..1000000 cargo test --locked --profile seeds --package statewarden-simulation -- --nocapture
	cargo test --locked --workspace --test control_plane migrate::model -- --ignored --nocapture
	cargo test --locked --workspace --test control_plane migrate::faults -- --ignored --nocapture --test-threads=16

# Plays the scenarios of tests/deployers/ under real Argo CD and, where its controllers are on PATH, Flux.
# ONLY=prune,hook picks those whose names hold a word, and RECORD=1 writes down what happened.
test-deployers: cargo control-plane
	scripts/conda-tools argo argocd-cli=3.4.3 redis-server
	STATEWARDEN_ONLY=$(ONLY) STATEWARDEN_RECORD=$(RECORD) \
	  cargo test --locked --workspace --test deployers -- --ignored --nocapture --test-threads=1

# Plays the scenarios of tests/operators/ under each real operator whose program and source are at hand. ONLY and RECORD
# are as above, and VERBOSE=1 prints each scenario's objects.
test-operators: cargo control-plane
	STATEWARDEN_ONLY=$(ONLY) STATEWARDEN_RECORD=$(RECORD) STATEWARDEN_VERBOSE=$(VERBOSE) \
	  cargo test --locked --workspace --test operators -- --ignored --nocapture --test-threads=1

lint: cargo
	for workspace in . fuzz; do \
	  cargo fmt --manifest-path $$workspace/Cargo.toml --all --check && \
	  cargo clippy --manifest-path $$workspace/Cargo.toml --target-dir target --locked --workspace --all-targets \
	    -- --deny warnings || exit; \
	done
	scripts/conda-tools lint actionlint=1.7.12 shellcheck=0.11.0 ruff=0.16.9 mypy=2.3.0
	git grep -lE '^#!.*(ba)?sh$$' -- ':!*.md' ':!*.rs' | xargs $(LINTERS)/shellcheck
	PATH="$(LINTERS):$$PATH" actionlint
	$(LINTERS)/ruff format --check --no-cache --line-length 120 $(PYTHON)
	$(LINTERS)/ruff check --no-cache $(PYTHON)
	$(LINTERS)/mypy --strict --scripts-are-modules --cache-dir=/dev/null $(PYTHON)

# The modules in dist/, and the CLI in target/release/.
build: modules
	cargo build --locked --release --package statewarden-cli

modules: wasm-toolchain
	scripts/wasm-cargo build --locked --profile wasm $(POLICIES:%=--package statewarden-policy-%)
	@mkdir -p dist
	@for policy in $(POLICIES); do \
	  built=target/wasm/wasm32-unknown-unknown/wasm/statewarden_policy_$$(echo $$policy | tr - _).wasm; \
	  cmp -s $$built dist/$$policy.wasm || cp $$built dist/$$policy.wasm || exit; \
	done

# Rewrites the files that follow from the rules' declarations.
generate: cargo
	cargo xtask generate

# The npm package in js/, and the playground in dist/playground/.
playground: wasm-toolchain
	scripts/build-js

push: modules
	scripts/push "$(REGISTRY)"

# The figures of docs/performance.md.
bench: build control-plane
	bench/guests/run
	bench/check
	bench/growth
	bench/scan
	bench/migrate
	bench/repo
	bench/repo-growth

# The slow checks before a release: the rules agree with other versions of Kubernetes, the public API holds, a second
# build has the same bytes, and the CLI installs.
check-release: modules control-plane
	scripts/check-versions
	scripts/check-semver
	scripts/check-reproducible
	scripts/check-install

control-plane:
	scripts/conda-tools kube kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16 kubernetes-helm=4.2.0
	scripts/conda-tools helm3 kubernetes-helm=3.19.0
	scripts/conda-tools gitops flux=2.8.8 kustomize=5.8.1
	scripts/conda-tools helmfile helmfile=1.5.2

# Without apt there is none, and its tests say that they are skipped.
registry:
	@scripts/registry-tool >/dev/null || test $$? = 3

# What the simulated kubelet runs in place of images. Without apt there are none, and their tests are skipped likewise.
container-images:
	@scripts/container-images || test $$? = 3

wasm-toolchain: cargo
	@scripts/wasm-cargo --version >/dev/null

cargo:
	@command -v cargo >/dev/null || { echo "Rust is missing: install it from https://rustup.rs" >&2; exit 1; }
	@command -v cc >/dev/null || { echo "A C compiler is missing: install build-essential, or Xcode's tools" >&2; exit 1; }
