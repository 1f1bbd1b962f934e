#!/usr/bin/env bash
# usage: turntable.sh [-n FRAMES] [-q KEY=VALUE]... MODEL FOLDER
#
# Renders FRAMES (36) views around a model as FOLDER/000.png and so on, for a video encoder or a 360° viewer.
# All are framed alike, so the model keeps its size.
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
command -v unzip >/dev/null || die "needs unzip"
[[ \&$query == *\&yaw=* ]] || add_option yaw=0
request "$scratch/frames.zip" "/v1/preview?frames=$frames&turntable=true&layout=zip&$query" "${form[@]}"
mkdir -p -- "$2"
(CDPATH='' cd -- "$2" && unzip -qoDD "$scratch/frames.zip")
