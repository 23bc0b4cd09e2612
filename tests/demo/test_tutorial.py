"""Runs docs/tutorial.md: each `sh` block as it is printed, against the `text` block after it."""

import os
import pty
import re
import shlex
import signal
import socket
import subprocess
from contextlib import ExitStack, suppress

from desdl_scrapy.demo.shops import USUAL_PORT
from tests.support import BIN, ROOT, environment

BLOCK = re.compile(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL)
UNTIL_STOPPED = "  # until Ctrl-C\n"


class Terminal:
    """A shell on a terminal. The next one starts in the folder and environment that it left."""

    def __init__(self, commands, state, env):
        keep = f'{{ export -p; printf "cd %q\\n" "$PWD"; }} > {shlex.quote(str(state))}'
        if commands.endswith(UNTIL_STOPPED):
            commands, keep = f"exec {commands}", ""
        screen, device = pty.openpty()
        self.screen = os.fdopen(screen, encoding="utf-8")
        self.process = subprocess.Popen(
            ["bash", "-e", "-o", "pipefail", "-c", f'. "$0"\n{commands}{keep}', state],
            cwd=state.parent,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=device,
            stderr=device,
        )
        os.close(device)

    def read(self, lines=None):
        shown = []
        with suppress(OSError):  # how a terminal says that the program has ended
            while len(shown) != lines and (line := self.screen.readline()):
                shown.append(line)
        return "".join(shown)

    def close(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(60)
        self.screen.close()


def without_times(text):
    return re.sub(r"\d{4}-\d\d-\d\d(?:[ T][\d:,+-]+)?", "TIME", text)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def test_the_tutorial_does_what_it_says(tmp_path, chromium):
    port = free_port()
    tutorial = (ROOT / "docs/tutorial.md").read_text().replace(str(USUAL_PORT), str(port))
    env = environment(
        PATH=f"{BIN}{os.pathsep}{os.environ['PATH']}",
        TERM="dumb",
        COLUMNS="80",
        DEMO_SHOPS=f"http://127.0.0.1:{port}",
    )
    (state := tmp_path / "state.sh").touch()
    blocks, running = BLOCK.findall(tutorial), {}
    assert len(blocks) == tutorial.count("```sh") > 0
    with ExitStack() as terminals:
        for commands, printed in blocks:
            program = tuple(commands.split()[:2])
            if commands.endswith(UNTIL_STOPPED) and program in running:
                running[program].close()
            terminal = Terminal(commands, state, env)
            terminals.callback(terminal.close)
            if commands.endswith(UNTIL_STOPPED):
                running[program], shown = terminal, terminal.read(printed.count("\n"))
            else:
                shown = terminal.read()
                assert terminal.process.wait() == 0, commands + shown
            for line in without_times(printed).splitlines():
                assert line in without_times(shown), commands + shown


def test_the_tutorial_quotes_the_scripts_as_they_are():
    def bare(text):
        return re.sub(r"\s+", "", text)

    files = [*ROOT.glob("patterns/*/site.desdl"), *ROOT.glob("patterns/*/examples.json")]
    originals = bare("".join(file.read_text() for file in files))
    quoted = re.findall(r"(?s)```(?:xml|json)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text())
    assert quoted
    assert [each for each in quoted if bare(each) not in originals] == []
