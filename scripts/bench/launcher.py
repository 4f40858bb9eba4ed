"""Runs a command and prints its cost.

Linux starts a child's peak memory at its parent's, so the parent must be as small as this one.
"""

import os
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
    wall = time.perf_counter() - start
    print(f"\n[{wall}, {usage.ru_utime + usage.ru_stime}, {usage.ru_maxrss * 1024}]")
    sys.exit(os.waitstatus_to_exitcode(status))
