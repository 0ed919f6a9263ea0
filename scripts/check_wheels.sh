#!/usr/bin/env bash
# Check that installing needs no compiler: on each supported platform and Python, every dependency has a wheel.
# It needs uv, since pip judges a dependency's markers by the machine that it runs on.
set -euo pipefail
project=${1:-$(dirname "$0")/../pyproject.toml}
export MACOSX_DEPLOYMENT_TARGET=14.0
status=0
for platform in x86_64-manylinux_2_28 aarch64-manylinux_2_28 aarch64-apple-darwin x86_64-pc-windows-msvc; do
  for python in 3.11 3.12 3.13 3.14; do
    resolve=(uv pip compile --quiet --no-python-downloads --python-platform "$platform" --python-version "$python")
    # First the versions that an install would pick. Asked for wheels at once, uv would settle for older ones.
    if pins=$("${resolve[@]}" "$project") && "${resolve[@]}" --only-binary :all: - <<<"$pins" >/dev/null; then
      echo "ok      $platform, Python $python"
    else
      echo "FAILED  $platform, Python $python"
      status=1
    fi
  done
done
exit $status
