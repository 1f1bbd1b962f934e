#!/usr/bin/env bash
# The daemon behind `make run` and `make stop`. It stays in the background, so the terminal is free to try it.
#
#   demo.sh start BUILD PORT   takes the first free port from PORT on
#   demo.sh stop BUILD
set -euo pipefail

build=$2
state=$build/run

# The number may have passed to another process since it was written.
running() {
    [[ -f $state/pid ]] && grep -qsF -- "$(realpath "$state")/data" "/proc/$(<"$state/pid")/cmdline"
}

stop() {
    if running; then
        kill "$(<"$state/pid")"
        while running; do sleep 0.1; done
        echo "Stopped the daemon of the last \`make run\`."
    fi
    rm -f "$state/pid"
}

start() {
    local port=$1 picture=$build/hello.png
    while (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do
        echo "Port $port is taken."
        port=$((port + 1))
    done
    export RASTERD_URL=http://127.0.0.1:$port
    mkdir -p "$state"
    setsid "$build/rasterd" serve --listen "127.0.0.1:$port" --library clients/examples \
        --data-dir "$(realpath "$state")/data" </dev/null >"$state/log" 2>&1 &
    echo $! >"$state/pid"
    until curl --silent --fail --noproxy 127.0.0.1 --output /dev/null "$RASTERD_URL/healthz"; do
        if ! kill -0 $! 2>/dev/null || ((SECONDS > 60)); then
            echo "The daemon did not start:" >&2
            cat "$state/log" >&2
            exit 1
        fi
        sleep 0.1
    done
    clients/shell/render.sh -o "$picture" clients/examples/hello.json
    cat <<END

rasterd is running at $RASTERD_URL and has rendered clients/examples/hello.json to

    $(realpath "$picture")

Try next:

    $RASTERD_URL/    the playground, in a browser
    curl -d @clients/examples/hello.json $RASTERD_URL/v1/render -o hello.png
    curl --data-binary @YOUR_MODEL.glb $RASTERD_URL/v1/preview -o model.png
    make stop                 stops the daemon; its log is $state/log
END
}

stop
if [[ $1 == start ]]; then
    start "$3"
fi
