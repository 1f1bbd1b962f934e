#!/bin/sh
# describe.sh RASTERD: rewrites the lists of settings in the config file and the manual from the program's help.
set -eu

# Each line is NAME, DEFAULT and SUMMARY, with bars between.
rows=$("$1" --help | sed -En '/^Settings/,$ { s/([^]])$/\1 []/; s/^  --([^ ]+) [^ ]+ +(.*) \[(.*)\]$/\1|\3|\2/p }')

# rewrite FILE LAST FORMAT: keeps the file up to the line that matches LAST, and lists the rows after it.
rewrite() {
    kept=$(sed "/$2/q" "$1")
    printf '%s\n%s\n' "$kept" "$(echo "$rows" | sed -E "$3")" >"$1"
}

rewrite config/rasterd.conf '^# docs' '/^config\|/d; s/(.*)\|(.*)\|(.*)/\n# \3\n#\1 = \2/; s/ $//'
# shellcheck disable=SC2016
rewrite docs/settings.md '^|---|---|---|$' 's/(.*)\|(.*)\|(.*)/| `\1` | \2 | \3 |/'
