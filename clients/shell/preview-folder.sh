#!/usr/bin/env bash
# usage: preview-folder.sh [-j JOBS] [-q KEY=VALUE]... MODELS PICTURES
#
# Previews every model below MODELS, JOBS (4) at a time: MODELS/a/b.glb becomes PICTURES/a/b.glb.png.
# Each -q is an option of /v1/preview, such as width=256. A model is sent with the side files below its own
# folder whose names it, or one of its .mtl files, mentions. A failure does not stop the rest; the exit status is then 1.
# RASTERD_URL (http://127.0.0.1:8080) and RASTERD_TOKEN say where and how to reach the daemon.
source "$(dirname -- "$(realpath -- "$0")")/common.sh"

jobs=4
while getopts j:q:h flag; do
    case $flag in
    j) jobs=$OPTARG ;;
    q) add_option "$OPTARG" ;;
    h) usage 0 ;;
    *) usage 2 ;;
    esac
done
shift $((OPTIND - 1))
[[ $# -eq 2 && $jobs =~ ^[1-9][0-9]*$ ]] || usage 2
[[ -d $1 ]] || die "$1 is not a folder"
models=$(realpath -- "$1") pictures=$2

preview() {
    local subject=$1
    add_model "$models/$1"
    mkdir -p -- "$(dirname -- "$pictures/$1")"
    request "$pictures/$1.png" "/v1/preview?$query" "${form[@]}"
}

mapfile -d '' names < <(files_ending "$models" 'glb|gltf|obj|stl|ply|off|fbx|dae|3mf')
((${#names[@]} > 0)) || die "there are no models below $1"

# Each preview reports its end on this pipe, which unlike `wait -n` loses none.
mkfifo "$scratch/ended"
exec 3<>"$scratch/ended"
started=0 ended=0 failed=0
while ((ended < ${#names[@]})); do
    if ((started < ${#names[@]} && started - ended < jobs)); then
        (
            trap 'echo "$started $?" >&3' EXIT
            preview "${names[started]}"
        ) &
        started=$((started + 1))
        continue
    fi
    read -r index status <&3
    ended=$((ended + 1))
    outcome=
    ((status == 0)) || outcome=' failed' failed=$((failed + 1))
    printf '[%d/%d] %s%s\n' "$ended" "${#names[@]}" "${names[index]}" "$outcome" >&2
done
((failed == 0)) || die "$failed of ${#names[@]} models failed"
