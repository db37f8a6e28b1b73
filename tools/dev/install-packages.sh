#!/usr/bin/env bash
# Installs the missing packages of the given groups in packages.txt.
set -euo pipefail

list=$(dirname "${BASH_SOURCE[0]}")/packages.txt

if ! command -v dpkg-query >/dev/null; then
  echo "dev: this is not Debian; assuming that the packages in $list are installed" >&2
  exit 0
fi

missing=()
while read -r group packages; do
  [[ -n $group && " $* " == *" $group "* ]] || continue
  for package in $packages; do
    state=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null || true)
    grep -qx installed <<<"$state" || missing+=("$package")
  done
done <"$list"
((${#missing[@]} > 0)) || exit 0

as_root=()
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "dev: packages are missing and there is no sudo. As root, run:" >&2
    echo "  apt-get update && apt-get install ${missing[*]}" >&2
    exit 1
  fi
  as_root=(sudo)
fi
apt_get=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)

# One unreachable third-party source fails the update, yet Debian's own lists may be fine.
update() { "${apt_get[@]}" update >&2 || echo "dev: apt-get update failed; trying the lists at hand" >&2; }

echo "dev: installing Debian packages: ${missing[*]}" >&2
update
# Debian 12 has LLVM 22 only in its security archive, which a minimal system does not list.
if ! apt-cache show llvm-22-dev >/dev/null 2>&1 && grep -qx VERSION_CODENAME=bookworm /etc/os-release; then
  source_file=/etc/apt/sources.list.d/bookworm-security.list
  echo "dev: adding Debian's security archive, which has LLVM 22, in $source_file" >&2
  echo "deb http://deb.debian.org/debian-security bookworm-security main" |
    "${as_root[@]}" tee -a "$source_file" >/dev/null
  update
fi
"${apt_get[@]}" install --yes --no-install-recommends "${missing[@]}" >&2
