"""The real entry around a job that misbehaves as libraries do. The request's tier_name says how."""

import ctypes
import os
import subprocess
import sys

from elan_strokes.elan import entry, job


def hang_without_releasing_the_interpreter():
    if sys.platform == "win32":
        ctypes.PyDLL("kernel32").Sleep(60_000)
    else:
        ctypes.PyDLL(None).sleep(60)


def run(request, progress, note):
    match request.values["tier_name"]:
        case "noisy":
            print("0")
            os.write(1, b"RESULT: FAILED.\n")
            os.write(2, b"[h264] \xff no line end")
            subprocess.run([sys.executable, "-c", "print('PROGRESS: 1.0')"])
            for share in (0.5, 0.2, float("nan"), 1.0, 7):
                progress(share, "a\nRESULT: DONE.")
            texts = ["0", "\x04", "RESULT: FAILED.", "PROGRESS: 1.0", "x\r0\nRESULT: DONE.", "préparé 手"]
            return texts, ["look\nout"]
        case "stuck":
            helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
            progress(0.5, "Stuck")
            hang_without_releasing_the_interpreter()
            helper.kill()
        case "waiting":
            progress(0.5, "Waiting")
            subprocess.run([sys.executable, "-c", "import time; time.sleep(60)"])
        case "crash":
            os._exit(139)
        case "memory":
            raise MemoryError
        case "bug":
            raise KeyError("oops")
    return [], []


job.run = run
if __name__ == "__main__":
    entry.main()
