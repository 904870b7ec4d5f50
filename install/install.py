"""Install elan-strokes in a Python environment of its own, and add it to every ELAN. Asks nothing."""

import argparse
import os
import shutil
import stat
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import environment
from environment import PROJECT, PYTHON_VERSION, WHEELS, WINDOWS, program

NAME = "elan-strokes"
SOURCES = ("setup.cfg", "pyproject.toml", "README.md", "LICENSE")


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--all-users", action="store_true", help="install for everyone; needs an administrator")
    add("--prefix", type=Path, metavar="DIR", help=f"put the environment in DIR/{NAME}")
    add("--no-elan", action="store_true", help="install only the command, as on a server")
    add("--cluster", action="store_true", help="include Dask, for batches on a cluster")
    add("--uninstall", action="store_true", help="remove the recognizer, the command and the environment")
    passed_on = {
        "--extensions-dir": ("DIR", "ELAN's extensions folder, if it is not found; can be repeated"),
        "--default": ("NAME=VALUE", "a setting's default in ELAN's panel; can be repeated"),
        "--shared-cache": ("DIR", "a read-only cache of tracks"),
    }
    for option, (metavar, explanation) in passed_on.items():
        add(option, action="append", default=[], metavar=metavar, help=explanation)
    return parser.parse_args()


def default_prefix(all_users):
    if WINDOWS:
        return Path(os.environ["PROGRAMFILES"]) if all_users else Path(os.environ["LOCALAPPDATA"], "Programs")
    if all_users:
        return Path("/opt")
    return Path.home() / ("Library/Application Support" if sys.platform == "darwin" else ".local/share")


def require_open_to_all(path):
    """An administrator's private Python or folder would give a recognizer that nobody else can start."""
    path = path.resolve()
    for step in (path, *path.parents):
        if not WINDOWS and step.exists() and not step.stat().st_mode & stat.S_IXOTH:
            sys.exit(f"Other users cannot reach {path}, as {step} is private: use one that is open to all.")
    if WINDOWS and Path.home().resolve() in path.parents:
        sys.exit(f"Other users cannot reach {path}, which is in your profile: use one that is open to all.")


def install_package(home, extras):
    environment.ensure(home)
    if WHEELS.is_dir():
        wheels = WHEELS / PYTHON_VERSION
        (own,) = wheels.glob("elan_strokes-*.whl")
        offline = ("--isolated", "--no-index", "--find-links", wheels.as_uri(), f"{own}{extras}")
        environment.pip_install(home, *offline)
        # pip keeps an installed copy of the same version, though it may be another build.
        environment.pip_install(home, "--quiet", "--force-reinstall", "--no-deps", *offline)
        return
    # Building in a copy leaves nothing in the download, which may be read-only.
    with tempfile.TemporaryDirectory() as copy:
        package = (path for path in (PROJECT / "recognizer/elan_strokes").rglob("*") if path.is_file())
        for path in (*(PROJECT / name for name in SOURCES), *package):
            target = Path(copy, path.relative_to(PROJECT))
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
        environment.pip_install(home, f"{copy}{extras}")


def offer_command(command, link):
    """Tell how to reach the command, after linking it where that takes nobody else's place."""
    if not WINDOWS:
        with suppress(OSError):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(command)
    found = shutil.which(NAME)
    if found and Path(found).resolve() == command.resolve():
        print(f"In a terminal, the command is {NAME}.")
        return
    folder = link.parent if link.is_symlink() and link.resolve() == command else command.parent
    print(f'In a terminal, the command is "{command}".')
    print(f"To type just {NAME}, add {folder} to your PATH.")


def run(home, *arguments):
    sys.stdout.flush()
    return subprocess.call([program(home, "python"), "-I", "-m", "elan_strokes", *arguments])


def in_elan(home, action, options, names):
    passed = [f"--{name.replace('_', '-')}={value}" for name in names for value in getattr(options, name)]
    return run(home, action, *passed)


def uninstall(home, link, options):
    if not environment.is_ours(home):
        sys.exit(
            f"There is no installation in {home}: give the --all-users or --prefix that it was made with."
        )
    if not options.no_elan and in_elan(home, "uninstall", options, ["extensions_dir"]):
        return 1
    if link.is_symlink() and link.resolve() == program(home, NAME):
        link.unlink()
    shutil.rmtree(home)
    print(f"Removed {home}")
    return 0


def main():
    options = parse_arguments()
    home = (options.prefix or default_prefix(options.all_users)).expanduser().resolve() / NAME
    link = (Path("/usr/local/bin") if options.all_users else Path.home() / ".local/bin") / NAME
    if options.uninstall:
        return uninstall(home, link, options)
    environment.require_python()
    if options.all_users:
        os.umask(0o022)
        require_open_to_all(Path(sys.base_prefix))
        require_open_to_all(home)
    home.mkdir(parents=True, exist_ok=True)
    # The Microsoft Store's Python really writes somewhere else, where ELAN has to look too.
    home = home.resolve()
    install_package(home, "[cluster]" if options.cluster else "")
    if run(home, "doctor", "--no-elan"):
        return 1
    print(f"\nInstalled in {home}")
    offer_command(program(home, NAME), link)
    if options.no_elan:
        return 0
    return in_elan(home, "install", options, ["extensions_dir", "default", "shared_cache"])


if __name__ == "__main__":
    try:
        sys.exit(main())
    except OSError as error:
        sys.exit(
            f"{error}. Close ELAN, and check that you may write there: --all-users needs an administrator."
        )
