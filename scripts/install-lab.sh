#!/usr/bin/env bash
# Installs the programs that the tests and benchmarks run, mostly from conda-forge, into a cache folder.
set -euo pipefail

lab="${DRIFTLINE_LAB:-${XDG_CACHE_HOME:-$HOME/.cache}/driftline/lab}"
conda="$(command -v micromamba || command -v mamba || command -v conda || true)"

install() {
  local name="$1"
  shift
  [ -e "$lab/$name/.installed" ] && return
  if [ -z "$conda" ]; then
    echo "The tests need $name from conda-forge. Install micromamba (brew install micromamba, or see" >&2
    echo "https://mamba.readthedocs.io) and run this again." >&2
    exit 1
  fi
  echo "Installing $name from conda-forge into $lab"
  rm -rf "${lab:?}/$name"
  "$conda" create --quiet --yes --prefix "$lab/$name" --override-channels --channel conda-forge "$@" >/dev/null
  touch "$lab/$name/.installed"
}

provider() {
  install "provider-$1-$2" --no-deps "terraform-provider-$1=$2"
  # Hard links, because one AWS provider is close to a gigabyte.
  local plugins file
  plugins="$(find "$lab/provider-$1-$2" -type d -name registry.terraform.io | head -n 1)"
  while read -r file; do
    mkdir -p "$lab/mirror/registry.terraform.io/$(dirname "$file")"
    [ -e "$lab/mirror/registry.terraform.io/$file" ] || ln "$plugins/$file" "$lab/mirror/registry.terraform.io/$file"
  done < <(cd "$plugins" && find . -type f)
}

mkdir -p "$lab"
install terraform --no-deps terraform=1.15.5
install terraform-oldest --no-deps terraform=1.5.7
install tofu --no-deps opentofu=1.11.5
install terragrunt --no-deps terragrunt=1.0.6
install moto moto=5.1.22 flask flask-cors
# moto's EventBridge needs these to deliver to a target.
install moto-events --no-deps jsonpath-ng ply
install consul consul
install kubernetes kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16 kubernetes-helm
install redis redis-server
install compose docker-compose
# From npm, and apart from the project's own packages, which it would double.
if [ ! -e "$lab/azurite/.installed" ]; then
  echo "Installing azurite from npm into $lab"
  npm install --global --prefix "$lab/azurite" --ignore-scripts --loglevel error azurite@3.35.0 >/dev/null
  touch "$lab/azurite/.installed"
fi
provider aws 5.83.1
provider aws 5.84.0
provider aws 6.46.0
provider kubernetes 3.1.0
provider helm 3.1.2
provider archive 2.8.0
provider external 2.4.0

if [ -n "${LONG_TESTS:-}" ] || [ "${1:-}" = --all ]; then
  install awscli awscli=2
  install vault vault=2.0.1
  provider vault 5.9.0
  provider azurerm 4.74.0
fi

# For recording plans and checking facts under bench/. The tests do without.
if [ "${1:-}" = --all ]; then
  provider kubectl 2.1.3
  provider postgresql 1.26.0
  provider consul 2.23.0
  provider github 5.45.0
  provider gitlab 16.4.1
  provider google 7.33.0
fi
