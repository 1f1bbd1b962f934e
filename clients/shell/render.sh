#!/usr/bin/env bash
# usage: render.sh [-o OUT.png] SCENE.json [FILE...]
#
# Renders a scene. Files that it names are sent from its folder; list any others, such as a model's side files.
# OUT defaults to SCENE.png in the current folder; "-" is standard output.
# RASTERD_URL (http://127.0.0.1:8080) and RASTERD_TOKEN say where and how to reach the daemon.
source "$(dirname -- "$(realpath -- "$0")")/common.sh"

while getopts o:h flag; do
    case $flag in
    o) output=$OPTARG ;;
    h) usage 0 ;;
    *) usage 2 ;;
    esac
done
shift $((OPTIND - 1))
(($# > 0)) || usage 2

add_scene "$@"
choose_output "$1"
request "$output" /v1/render "${form[@]}"
