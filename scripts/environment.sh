# Sourced by the other scripts. Creates or updates the conda-forge environment in .conda-env (or in
# $SKYTUNE_ENV), and puts it first on PATH. Sets $root to the checkout.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export SKYTUNE_ENV=${SKYTUNE_ENV:-$root/.conda-env}

create_environment() {
  local tool
  for tool in micromamba mamba conda; do
    command -v "$tool" >/dev/null || continue
    echo "Setting up the environment in $SKYTUNE_ENV with $tool" >&2
    local action=(create --yes)
    [ -d "$SKYTUNE_ENV/conda-meta" ] && action=(update)
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
      "$tool" env "${action[@]}" --quiet --prefix "$SKYTUNE_ENV" --file "$root/environment.yml" >&2
    return
  done
  echo "skytune takes its compiler and libraries from conda-forge, and found none of micromamba," \
    "mamba or conda on PATH. Install one, then run this again:" \
    "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
  exit 2
}

# The copy records what the environment was made from, and is written only after success.
if ! cmp -s "$root/environment.yml" "$SKYTUNE_ENV/environment.yml"; then
  create_environment
  cp "$root/environment.yml" "$SKYTUNE_ENV/environment.yml"
fi
export PATH=$SKYTUNE_ENV/bin:$PATH
