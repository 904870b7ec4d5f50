#!/bin/sh
# Double-click this in Finder. It finds a Python, or helps to get one, and runs install.py.
here=$(dirname "$0")

suits() {
    # Without Apple's developer tools, /usr/bin/python3 only opens a dialog. With them it is too old.
    [ "$(uname)$(command -v "$1")" != Darwin/usr/bin/python3 ] && "$1" "$here/environment.py" >/dev/null 2>&1
}

# The libraries come late for the newest Python, so it is not the first choice.
for version in 3.13 3.12 3.14 3.11 3; do
    for folder in "/Library/Frameworks/Python.framework/Versions/$version/bin/" \
        /opt/homebrew/bin/ /usr/local/bin/ ""; do
        if suits "${folder}python$version"; then
            if "${folder}python$version" "$here/install.py" "$@"; then
                printf '\nDone. You can close this window.\n'
                exit 0
            fi
            printf '\nThe installation is not complete. The reason is above.\n'
            exit 1
        fi
    done
done

wanted=3.13
for folder in "$here"/wheels/3.*; do
    [ -d "$folder" ] && wanted=$(basename "$folder")
done
echo "elan-strokes needs Python, which is free, and this computer has none that suits."
echo "1. On https://www.python.org/downloads/macos/ download the macOS installer of Python $wanted."
echo "2. Open it, and accept what it suggests."
echo "3. Double-click this file again."
if [ -t 0 ] && [ "$(uname)" = Darwin ]; then
    printf 'Press Return to open that page. '
    read -r _ && open https://www.python.org/downloads/macos/
fi
exit 1
