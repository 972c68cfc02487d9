"""Run a command and write its wall time, CPU time and peak memory to a file.

Linux counts a parent's memory in the peak of a child, so this small process stands between them.
Usage: python -I -S launcher.py RESULT_FILE CORES COMMAND...
"""

import os
import sys
import time


def main(result_file: str, cores: str, *command: str) -> int:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(cores)])
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    seconds = time.perf_counter() - started
    with open(result_file, "w") as file:  # noqa: PTH123
        print(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, file=file)
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
