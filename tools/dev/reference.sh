#!/usr/bin/env bash
# Installs a reference package from conda-forge, once, and prints its folder.
#   libtensorflow   lib/libtensorflow.so and include/: the C library that Keen replaces
#   tensorflow      bin/python with TensorFlow, to ask what an op does or to make a proto
#   peers           bin/python with PyTorch and JAX, for keen-bench
#   openvino        lib/libopenvino_c.so.*, which reads SavedModels, for keen-bench-models
set -euo pipefail

case ${1:-} in
  libtensorflow) packages=('libtensorflow=2.19.1=cpu*') ;;
  tensorflow) packages=(python=3.12 'tensorflow=2.19.1=cpu*') ;;
  peers) packages=(python=3.12 pytorch-cpu 'jaxlib=*=cpu*' jax) ;;
  openvino) packages=(libopenvino libopenvino-intel-cpu-plugin libopenvino-tensorflow-frontend) ;;
  *)
    echo "usage: reference.sh libtensorflow|tensorflow|peers|openvino" >&2
    exit 2
    ;;
esac

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/keen-reference/$1
if [[ ! -s $prefix/conda-meta/history ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "reference.sh: $1 comes from conda-forge, which needs micromamba on PATH." >&2
    echo "Install micromamba (see the Mamba project's documentation) and try again." >&2
    exit 1
  fi
  echo "reference.sh: installing $1 into $prefix" >&2
  micromamba create -y -q -p "$prefix" -c conda-forge "${packages[@]}" >&2
fi
echo "$prefix"
