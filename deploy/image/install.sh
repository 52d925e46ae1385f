#!/bin/sh
# Install glassvec into the folder $1, with the versions that the tests ran on. Run it in the repository's root.
set -eu
UV_PROJECT_ENVIRONMENT="$1/venv" uv sync --quiet --no-default-groups --no-editable --reinstall-package glassvec
mkdir "$1/bin" "$1/kernels"
# They are run by another user, whatever the umask of the clone was.
install -m 755 deploy/image/bin/* "$1/bin"
