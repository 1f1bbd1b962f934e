#!/usr/bin/env bash
# usage: job.sh [-o OUT.png] SCENE.json [FILE...]   submit a job, wait for it and fetch its picture
#        job.sh -n SCENE.json [FILE...]             submit it and print its id
#        job.sh [-o OUT.png] -i ID                  wait for an earlier job
#
# Files are sent as by render.sh. OUT defaults to SCENE.png or ID.png in the current folder.
# RASTERD_URL (http://127.0.0.1:8080) and RASTERD_TOKEN say where and how to reach the daemon.
source "$(dirname -- "$(realpath -- "$0")")/common.sh"

id='' wait=true
while getopts o:i:nh flag; do
    case $flag in
    o) output=$OPTARG ;;
    i) id=$OPTARG ;;
    n) wait=false ;;
    h) usage 0 ;;
    *) usage 2 ;;
    esac
done
shift $((OPTIND - 1))

if [[ -z $id ]]; then
    (($# > 0)) || usage 2
    add_scene "$@"
    id=$(request - /v1/jobs "${form[@]}" | jq -r .id)
elif (($# > 0)); then
    usage 2
fi
if ! $wait; then
    echo "$id"
    exit
fi

choose_output "${1:-$id}"
path=/v1/jobs/$(url_encode "$id")
status=queued
while [[ $status == queued || $status == running ]]; do
    job=$(request - "$path?wait=1")
    status=$(jq -r .status <<<"$job")
    [[ ! -t 2 ]] || jq -j '"\r\u001b[Kjob \(.id): \(.status), \((.progress // 0) * 100 | floor)%"' <<<"$job" >&2
done
[[ ! -t 2 ]] || echo >&2
# For a job that failed or was cancelled, this reports why.
subject="job $id" request "$output" "$path/result"
