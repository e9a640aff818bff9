# shellcheck shell=bash
# Installs what the other scripts here need. Downloads stay in a cache outside the checkout.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/throng-ci
mkdir -p "$cache"

# from_debian PACKAGE...: installs those that are missing.
from_debian() {
    local package missing=() as_root=()
    for package; do
        [[ $(dpkg-query --show --showformat '${Status}' "$package" 2>/dev/null) == *"ok installed" ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" apt-get -o DPkg::Lock::Timeout=300 install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# from_conda NAME PACKAGE...: leaves those packages of conda-forge in $cache/NAME.
from_conda() {
    local prefix=$cache/$1
    shift
    # The note is written last, so an installation that was cut short is done again.
    [[ $(cat "$prefix/packages" 2>/dev/null) == "$*" ]] && return
    if ! command -v micromamba >/dev/null; then
        echo "rustup cannot supply $*, and micromamba is not there to fetch it; install either" >&2
        return 1
    fi
    rm -rf "$prefix"
    micromamba create --yes --quiet --root-prefix "$cache/mamba" --prefix "$prefix" --channel conda-forge "$@" >&2 ||
        return
    echo "$*" >"$prefix/packages"
}

# from_pypi NAME REQUIREMENT...: leaves those packages of PyPI in $cache/NAME, with their programs in its bin.
from_pypi() {
    local prefix=$cache/$1
    shift
    [[ $(cat "$prefix/packages" 2>/dev/null) == "$*" ]] && return
    python3 -c 'import ensurepip' 2>/dev/null || from_debian python3-venv
    python3 -m venv --clear "$prefix"
    "$prefix/bin/pip" install --quiet --disable-pip-version-check "$@" >&2 || return
    echo "$*" >"$prefix/packages"
}
