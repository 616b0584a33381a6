POLICIES := rwo-rollout hook-claims frozen-fields claim-resize recreate-loop claim-protection data-continuity statewarden
PYTHON := bench/check bench/growth bench/repo bench/repo-growth bench/shapes.py bench/timing.py
LINTERS := $(CURDIR)/.tools/lint/bin

.PHONY: demo test test-engines test-migrate lint build modules generate playground push bench check-release control-plane cargo
.NOTPARALLEL:

# Shows the examples being caught by the built modules.
demo: modules
	@cargo run --locked --profile demo --package statewarden-e2e --no-default-features --bin demo

# Lints everything, then runs every test.
test: lint modules control-plane
	cargo test --locked --workspace
	scripts/test-js

# Starts real databases on each other's data, and holds the table of engines against what they do.
test-engines: cargo
	cargo test --locked --workspace --test engines -- --include-ignored --nocapture

# Tells a million seeded stories of a migration in memory, and replays some on a control plane. There it also breaks a
# migration off at every write and every request in turn.
test-migrate: modules control-plane
	STATEWARDEN_SEEDS=0..1000000 cargo test --locked --profile seeds --package statewarden-simulation -- --nocapture
	cargo test --locked --workspace --test control_plane migrate::model -- --ignored --nocapture
	cargo test --locked --workspace --test control_plane migrate::faults -- --ignored --nocapture --test-threads=16

lint: cargo
	for workspace in . bench/guests fuzz; do \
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

modules: cargo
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
playground: cargo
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

cargo:
	@command -v cargo >/dev/null || { echo "Rust is missing: install it from https://rustup.rs" >&2; exit 1; }
	@command -v cc >/dev/null || { echo "A C compiler is missing: install build-essential, or Xcode's tools" >&2; exit 1; }
