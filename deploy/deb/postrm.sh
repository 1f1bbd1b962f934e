#!/bin/sh
# Assets and jobs in /var/lib/rasterd stay, even on a purge.
set -e
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload || true
fi
