"""Run elan-strokes from this folder, after setting up all that it needs in .venv.

python install/run.py demo     or any other command of elan-strokes
python install/run.py test     further arguments go to pytest
"""

import subprocess
import sys

import environment
from environment import PROJECT, program

VENV = PROJECT / ".venv"


def prepare(extras):
    environment.ensure(VENV)
    stamp = VENV / f"installed{extras}"
    wanted = (PROJECT / "setup.cfg").read_bytes() + bytes(PROJECT)
    if not stamp.is_file() or stamp.read_bytes() != wanted:
        print("Installing the libraries. This takes a minute or two, once.", flush=True)
        environment.pip_install(VENV, "--quiet", "--editable", f"{PROJECT}{extras}")
        stamp.write_bytes(wanted)


def main(arguments):
    if not arguments:
        sys.exit(__doc__)
    environment.require_python()
    python = program(VENV, "python")
    if arguments[0] == "test":
        prepare("[dev]")
        return subprocess.call([python, "-m", "pytest", "-n", "2", *arguments[1:]], cwd=PROJECT)
    prepare("")
    return subprocess.call([python, "-P", "-m", "elan_strokes", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
