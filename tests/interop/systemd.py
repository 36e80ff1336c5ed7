"""Plays systemd's part for the units in systemd/, with one folder in place of the root."""

import os
import shlex
import shutil
import socket
import subprocess

from deployment import ROOT, exchange
from service import PATIENCE

UNITS = ROOT / "systemd"
# The listener arrives as standard input, and only the new process knows its own id.
ACTIVATE = ["sh", "-c", 'LISTEN_PID=$$ WATCHDOG_PID=$$ exec "$@" 3<&0 </dev/null', "sh"]


def unit_text(name):
    text = next(UNITS.glob(f"{name}*")).read_text()
    return text.replace("@bindir@", os.path.dirname(os.environ["TENSORD"]))


def settings(text, key):
    prefix = f"{key}="
    return [line.removeprefix(prefix) for line in text.splitlines() if line.startswith(prefix)]


class Manager:
    """Holds the listener and NOTIFY_SOCKET while daemons come and go."""

    def __init__(self, root):
        self.root = root
        self.process = None
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=socket.SOMAXCONN)
        self.port = self._listener.getsockname()[1]
        self._notices = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._notices.bind(str(root / "notify"))
        self._notices.settimeout(PATIENCE)

    def close(self):
        if self.process:
            self.process.kill()
            self.process.wait()
        self._listener.close()
        self._notices.close()

    @property
    def token(self):
        return (self.root / "etc/tensord/token").read_text().strip()

    def call(self, *request):
        return exchange(self.port, *request, token=self.token)

    def _unit(self, name):
        text = unit_text(name)
        for specifier, folder in {"%E": "etc", "%S": "state", "%d": "credentials"}.items():
            (self.root / folder).mkdir(exist_ok=True)
            text = text.replace(specifier, str(self.root / folder))
        return text

    def _run_token_unit(self):
        unit = self._unit("tensord-token.service")
        [condition] = settings(unit, "ConditionFileNotEmpty")
        if os.path.exists(condition.removeprefix("!")) != condition.startswith("!"):
            (self.root / "etc" / settings(unit, "ConfigurationDirectory")[0]).mkdir(exist_ok=True)
            subprocess.run(shlex.split(settings(unit, "ExecStart")[0]), check=True)

    def start(self, wrapper=(), **variables):
        self._run_token_unit()
        unit = self._unit("tensord.service")
        name, source = settings(unit, "LoadCredential")[0].split(":", 1)
        shutil.copy(source, self.root / "credentials" / name)
        (self.root / "state" / settings(unit, "StateDirectory")[0]).mkdir(exist_ok=True)
        self.process = subprocess.Popen(
            [*ACTIVATE, *wrapper, *shlex.split(settings(unit, "ExecStart")[0])],
            stdin=self._listener,
            env={"PATH": os.environ["PATH"], "LISTEN_FDS": "1"}
            | {"NOTIFY_SOCKET": self._notices.getsockname()}
            | dict(line.split("=", 1) for line in settings(unit, "Environment"))
            | variables,
        )
        self.await_notice("READY=1")

    def await_notice(self, notice):
        while notice not in self._notices.recv(4096).decode().splitlines():
            pass

    def stop(self):
        self.process.terminate()
        self.await_notice("STOPPING=1")
        assert self.process.wait(PATIENCE) == 0
