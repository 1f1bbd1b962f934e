#!/usr/bin/env bash
# usage: turntable.sh [-n FRAMES] [-q KEY=VALUE]... MODEL FOLDER
#
# Renders FRAMES (36) views around a model as FOLDER/000.png and so on, for a video encoder or a 360° viewer.
# Each -q is an option of /v1/preview, such as pitch=30. Side files are found as by preview-folder.sh.
# RASTERD_URL (http://127.0.0.1:8080) and RASTERD_TOKEN say where and how to reach the daemon.
source "$(dirname -- "$(realpath -- "$0")")/common.sh"

frames=36
while getopts n:q:h flag; do
    case $flag in
    n) frames=$OPTARG ;;
    q) add_option "$OPTARG" ;;
    h) usage 0 ;;
    *) usage 2 ;;
    esac
done
shift $((OPTIND - 1))
[[ $# -eq 2 && $frames =~ ^[1-9][0-9]*$ ]] || usage 2

add_model "$1"
mkdir -p -- "$2"
for ((frame = 0; frame < frames; frame++)); do
    yaw=$(jq -n "360 * $frame / $frames")
    request "$2/$(printf %03d "$frame").png" "/v1/preview?yaw=$yaw${query:+&$query}" "${form[@]}"
    [[ ! -t 2 ]] || printf '\r[%d/%d]' $((frame + 1)) "$frames" >&2
done
[[ ! -t 2 ]] || echo >&2
