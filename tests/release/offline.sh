#!/bin/sh
# Run a command in a new network namespace, which has a loopback device and no way out.
[ "$(id -u)" = 0 ] || as_root=--map-root-user
# shellcheck disable=SC2016
exec unshare ${as_root:-} --net sh -c 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"' offline "$@"
