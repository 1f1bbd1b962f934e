# shellcheck shell=bash
# What the scripts share: the daemon's address and token, forms, and replies that are errors.
#
# File names reach curl in its own quoting and the token through a pipe, so no name is read as curl syntax and
# the token shows in no process list.
set -euo pipefail

RASTERD_URL=${RASTERD_URL:-http://127.0.0.1:8080}
RASTERD_URL=${RASTERD_URL%/}

die() {
    printf '%s: %s\n' "${0##*/}" "$1" >&2
    exit "${2:-1}"
}

# usage STATUS: prints the comment that heads the running script.
usage() {
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0" >&"$(($1 ? 2 : 1))"
    exit "$1"
}

[[ ${1-} != --help ]] || usage 0

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

url_encode() {
    local LC_ALL=C text=$1 index
    for ((index = 0; index < ${#text}; index++)); do
        case ${text:index:1} in
        [A-Za-z0-9._~-]) printf %s "${text:index:1}" ;;
        *) printf %%%02X "'${text:index:1}" ;;
        esac
    done
}

# add_option KEY=VALUE: extends $query.
query=
add_option() {
    [[ $1 == *=* ]] || die "an option is KEY=VALUE, not '$1'" 2
    query+="${query:+&}$(url_encode "${1%%=*}")=$(url_encode "${1#*=}")"
}

curl_quote() {
    local text=${1//\\/\\\\}
    printf '"%s"' "${text//\"/\\\"}"
}

# add_part FIELD FILE NAME: extends the curl arguments in $form, and $inputs.
form=() inputs=() output=
add_part() {
    [[ -r $2 && ! -d $2 ]] || die "cannot read $2"
    local path=$2
    [[ $path == /* ]] || path=./$path
    inputs+=("$path")
    form+=(--form "$1=@$(curl_quote "$path");filename=$(curl_quote "$3")")
}

# add_files MAIN FILE...: a file goes by its path from MAIN's folder, or by its own name if it lies elsewhere.
add_files() {
    local folder file name
    folder=$(dirname -- "$1")
    shift
    for file; do
        name=$(realpath --no-symlinks --canonicalize-missing --relative-base="$folder" -- "$file")
        [[ $name != /* ]] || name=${name##*/}
        add_part file "$file" "$name"
    done
}

# add_scene SCENE FILE...: the scene, the given files, and each file below its folder that one of its strings names.
# With a shader go the include files and shaders that it names.
add_scene() {
    local scene=$1 name given
    shift
    add_part scene "$scene" scene.json
    local files=("$@")
    # The daemon explains a scene that jq cannot read.
    while IFS= read -r -d '' name; do
        [[ /$name/ != */../* && $name != /* ]] || continue
        name=$(dirname -- "$scene")/$name
        for given in "${files[@]}"; do
            [[ ! $given -ef $name ]] || continue 2
        done
        [[ ! -f $name ]] || files+=("$name")
    done < <([[ -f $scene ]] &&
        jq -j '[del(.comment, ."$schema") | .. | strings | select(length < 1024 and contains("."))] |
            unique[] + "\u0000"' <"$scene" 2>/dev/null)
    add_shader_files "$scene"
    add_files "$scene" "${files[@]}"
}

# quoted_after WORDS: in lower case, each quoted text that follows one of a|b|c on standard input. That may be
# UTF-16, or source inside JSON.
quoted_after() {
    tr -d '\0' | LC_ALL=C grep -zaoiP "($1)(\\s|\\\\[nrt])*\\\\?[\"<]\\K[^\">\\n]*[^\">\\\\\\n]" |
        LC_ALL=C tr 'A-Z\0\134' 'a-z\n/' || true
}

# add_shader_files SCENE: extends $files with the files below SCENE's folder that its shaders name by #include, UsePass
# or Fallback, and with those that these name.
add_shader_files() {
    local folder file given name wanted unread=() candidates=()
    folder=$(dirname -- "$1")
    [[ ! -f $1 ]] || unread=("$1")
    for file in "${files[@]}"; do
        [[ ! -f $file || ${file,,} != *.@(shader|cginc|hlsl) ]] || unread+=("$file")
    done
    while ((${#unread[@]})); do
        wanted=$(cat -- "${unread[@]}" | quoted_after '#\s*include|UsePass|Fallback')
        unread=()
        [[ -n $wanted ]] || break
        ((${#candidates[@]})) || mapfile -d '' candidates < <(files_ending "$folder" 'shader|cginc|hlsl')
        for file in "${candidates[@]}"; do
            file=$folder/$file
            for given in "${files[@]}"; do
                [[ ! $given -ef $file ]] || continue 2
            done
            if is_wanted "$file" $'\n'"$wanted"$'\n'; then
                files+=("$file")
                unread+=("$file")
            fi
        done
    done
}

# is_wanted FILE LINES: whether a line ends in the file's name, or is its declared name with or without a pass's.
is_wanted() {
    local LC_ALL=C name=${1##*/}
    [[ $2 != *[$'\n'/]"${name,,}"$'\n'* ]] || return 0
    [[ ${name,,} == *.shader && -r $1 ]] || return 1
    while IFS= read -r name; do
        [[ $2 != *$'\n'"$name"[$'\n'/]* ]] || return 0
    done < <(quoted_after Shader <"$1")
    return 1
}

# files_ending FOLDER ENDINGS: the paths from FOLDER of its files with one of a|b|c, each followed by a NUL.
files_ending() {
    find -H "$1" -regextype posix-extended -xtype f -iregex ".*\.($2)" -printf '%P\0' | sort -z
}

# add_model MODEL: the model, and the side files below its folder whose names it or its .mtl files mention.
add_model() {
    local model folder name endings mentioning
    model=$(realpath --no-symlinks -- "$1")
    folder=$(dirname -- "$model")
    add_part file "$model" "${model##*/}"
    [[ ${model,,} != *.@(stl|off|3mf) ]] || return 0
    mentioning=("$model")
    for endings in mtl 'bin|png|jpe?g|webp|tga|bmp|tiff?|gif|dds|psd'; do
        while IFS= read -r -d '' name; do
            if grep -qaiF -e "${name##*/}" -e "$(url_encode "${name##*/}")" -- "${mentioning[@]}"; then
                add_part file "$folder/$name" "$name"
                [[ $endings != mtl ]] || mentioning+=("$folder/$name")
            fi
        done < <(files_ending "$folder" "$endings")
    done
}

# request OUTPUT PATH [CURL ARGUMENT...]: OUTPUT ("-" for standard output) is written only on success.
# Waits as told while the daemon is busy, and shows its warnings. Messages begin with $subject, if that is set.
request() {
    local output=$1 path=$2 reply=$scratch/$BASHPID status tries=0 delay prefix=${subject:+$subject: }
    shift 2
    while true; do
        status=$(curl --silent --show-error --globoff --noproxy "localhost,127.0.0.1,::1,${no_proxy:-${NO_PROXY-}}" \
            --output "$reply" --dump-header "$reply.headers" --write-out '%{http_code}' \
            --header @<(printf '%s' "${RASTERD_TOKEN:+Authorization: Bearer $RASTERD_TOKEN}") \
            "$@" --url "$RASTERD_URL$path") || die "${prefix}no answer from $RASTERD_URL (set RASTERD_URL, or start the daemon)"
        delay=$(sed -n 's/^retry-after: *\([0-9]*\).*/\1/Ip' "$reply.headers")
        if [[ ($status != 429 && $status != 503) || -z $delay ]] || ((++tries > ${RASTERD_RETRIES:-10})); then
            break
        fi
        sleep "$delay"
    done
    sed -n 's/\r$//; s/^rasterd-warning: *//Ip' "$reply.headers" | while IFS= read -r warning; do
        printf '%swarning: %s\n' "$prefix" "$warning" >&2
    done
    [[ $status == 2* ]] || die "$prefix$status: $(describe_problem <"$reply")"
    if [[ $output == - ]]; then
        cat "$reply"
    else
        cat "$reply" >"$output"
    fi
}

describe_problem() {
    jq -r 'if .file and .line then "\(.file):\(.line):\(.column): " else "" end + .detail +
        if (.pointer // "") != "" then " (at \(.pointer))" else "" end' 2>/dev/null ||
        echo "the reply is not from rasterd"
}

# choose_output FILE: unless $output is set, it becomes FILE's name with .png for its ending, in the current folder.
choose_output() {
    local name=${1##*/} input
    output=${output:-./${name%.*}.png}
    for input in "${inputs[@]}"; do
        [[ ! $output -ef $input ]] || die "$output is one of the inputs; name another picture with -o" 2
    done
}
