"""Each function of the library beside a baseline, as bench/library times them."""

import random
import subprocess
from pathlib import Path

from report import FINDINGS, Finding
from servers import Daemon


def functions(daemon: Daemon) -> None:
    """The program is built beside the daemon."""
    command = [str(Path(daemon.program).parent / "bench/library"), str(random.randrange(10**6))]
    print(f"\n{'The library':<48}{'ns':>12}  {'Baseline':<24}{'ns':>12}")
    for line in subprocess.check_output(command, text=True).splitlines():
        given, call, ours, baseline, theirs = line.split("\t")
        work = f"{call}, {given}"
        print(f"  {work:<46}{float(ours):12.1f}  {baseline:<24}{float(theirs):12.1f}")
        FINDINGS.append(Finding(work, baseline, float(theirs) / float(ours), None))
