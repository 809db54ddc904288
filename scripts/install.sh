# Sourced by the other scripts, to install what the tests need and this machine lacks.

TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/tidebreak-test

# install DEBIAN_PACKAGE [CONDA_PACKAGE]: system-wide as root. For anyone else it
# goes under $TOOLS/DEBIAN_PACKAGE, from conda-forge or as unpacked Debian packages.
install() {
	echo "Installing $1..." >&2
	if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
		apt-get -qq update && DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "$1" >/dev/null
	elif [ -n "${2:-}" ] && command -v micromamba >/dev/null; then
		micromamba create -q -y -p "$TOOLS/$1" -c conda-forge "$2" >&2
	elif command -v apt-get >/dev/null; then
		unpack "$1"
	else
		echo "$1 is missing, and there is no apt-get or micromamba to install it with. Install it, and try again." >&2
		return 1
	fi
}

# unpack PACKAGE: downloads it with the dependencies that are missing, which needs no privilege.
unpack() (
	work=$(mktemp -d)
	trap 'rm -rf "$work"' EXIT
	mkdir -p "$work/lists/partial" "$work/archives/partial" "$TOOLS/$1"
	options="-qq -o Dir::State::lists=$work/lists -o Dir::Cache=$work -o Debug::NoLocking=1"
	apt-get $options update
	apt-get $options install --download-only --reinstall --no-install-recommends "$1"
	for package in "$work"/archives/*.deb; do
		dpkg-deb -x "$package" "$TOOLS/$1"
	done
)

# Unpacked programs find their unpacked libraries.
use_unpacked_libraries() {
	for lib in "$TOOLS/$1"/usr/lib/*-linux-gnu; do
		[ ! -d "$lib" ] || export LD_LIBRARY_PATH="$lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
	done
}
