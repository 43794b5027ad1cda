# shellcheck shell=bash disable=SC2034,SC2153,SC2154 # The scripts that it is joined to share the variables.
# Reads a state: the tree whose id names a checkpoint. docs/reference/checkpoints.md gives its layout.

FORMAT='foundry-checkpoint 1'
# What git keeps of a merge, a rebase or the like that is under way.
OPERATION_FILES=(MERGE_HEAD MERGE_MODE MERGE_MSG MERGE_AUTOSTASH SQUASH_MSG CHERRY_PICK_HEAD REVERT_HEAD REBASE_HEAD
	rebase-merge rebase-apply sequencer)

# read_manifest sets BASE, HEAD_KIND, HEAD_NAME, EDGES, and for each saved
# commit an element of TIP_KINDS, TIPS, TIP_FORKS and TIP_NAMES.
read_manifest() {
	local manifest key first second third rest
	manifest=$(git cat-file blob "$1:manifest") || return
	BASE='' EDGES=() TIP_KINDS=() TIPS=() TIP_FORKS=() TIP_NAMES=()
	while read -r key first second third rest; do
		case $key in
		base) BASE=$first ;;
		head) HEAD_KIND=$first HEAD_NAME=$second ;;
		edge) EDGES+=("$first") ;;
		tip) TIP_KINDS+=("$first") TIPS+=("$second") TIP_FORKS+=("${third#-}") TIP_NAMES+=("$rest") ;;
		esac
	done <<<"$manifest"
}

# list_objects prints, sorted, the objects that a chain must hold for a state.
# It fails if the sandbox lacks any. Its caller may have turned off set -e.
list_objects() (
	read_manifest "$1" || exit
	if [ -z "$BASE" ]; then
		git rev-list --objects --no-object-names "$1" "${TIPS[@]}" | sort -u
		exit
	fi
	{
		git rev-list --objects --no-object-names "$1" "${TIPS[@]}" --not "$BASE" "$BASE^{tree}" &&
			list_for_relaying "$1"
	} | sort -u
)

# list_for_relaying prints what it takes to tell the changes without the base:
# the old trees on the way to each change, and each changed file, even one that
# the base has under another name.
list_for_relaying() {
	local edge i trees=() base_tree files index
	for edge in "${EDGES[@]}"; do trees+=("$edge" "$edge^{tree}"); done
	git rev-parse "${trees[@]}" || return
	{ read -r base_tree && read -r files && read -r index; } < <(git rev-parse "$BASE^{tree}" "$1:files" "$1:index") || return
	{
		printf '%s\n' "$base_tree $files" "$base_tree $index"
		git rev-list --no-merges "${TIPS[@]}" --not "$BASE" || exit
		for i in "${!TIPS[@]}"; do
			if [ -n "${TIP_FORKS[i]}" ] && [ "${TIP_FORKS[i]}" != "${TIPS[i]}" ]; then echo "${TIPS[i]} ${TIP_FORKS[i]}"; fi
		done
	} | git diff-tree --stdin -r -t --root |
		sed -nE 'h; s/^:040000 [0-7]+ ([0-9a-f]+) .*/\1/p; g; s/^:[0-7]+ (040000|1[02]0[0-7]+) [0-9a-f]+ ([0-9a-f]+) .*/\2/p'
}

# list_lfs prints the LFS objects that the objects on stdin point to. A pointer is under 1 KiB.
list_lfs() {
	git cat-file --batch-check='%(objecttype) %(objectsize) %(objectname)' |
		sed -nE 's/^blob ([0-9]{3}|10[0-2][0-9]) //p' |
		git cat-file --batch | sed -nE 's/^oid sha256:([0-9a-f]{64})$/\1/p' | sort -u
}

# locate_lfs sets LFS_PATH to where git-lfs keeps an object.
locate_lfs() { LFS_PATH=.git/lfs/objects/${1:0:2}/${1:2:2}/$1; }

# find_nested looks at the repositories whose files a tree holds as its own. It sets NESTED
# to their .git folders, and FORMER_SUBMODULES to the .git files of those that were submodules.
find_nested() {
	local entries entry path
	NESTED=() FORMER_SUBMODULES=()
	git ls-tree -r -d -z "$1" >"$scratch/folders"
	mapfile -d '' entries <"$scratch/folders"
	for entry in "${entries[@]}"; do
		path=./${entry#*$'\t'}/.git
		[[ -e $path && $entry == 040000* ]] || continue
		if [ -d "$path" ]; then
			NESTED+=("$path")
		elif grep -q '\.git/modules/' "$path"; then
			FORMER_SUBMODULES+=("$path")
		fi
	done
}
