#!/bin/sh
# Installing opens no port: the service starts when it is asked to. One that runs takes the new version.
set -e
if [ "$1" = configure ] && [ -d /run/systemd/system ]; then
    systemctl daemon-reload || true
    systemctl try-restart rasterd.service || true
fi
