"""Runs `python -m client` in a process of its own, forked from one that has done the slow imports."""

import multiprocessing
import os
import runpy
import sys
from multiprocessing.connection import Connection

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(
    ["client.console.admin", "client.console.menu", "client.console.ui.terminal", "pytest", __name__]
)


def start_client(arguments, env, input_fd, output_fd, *, fresh):
    """Takes over both descriptors. `fresh` starts a new interpreter, for what it does at start and exit."""
    with Connection(input_fd) as stdin, Connection(output_fd) as stdout:  # so that they can be sent
        process = _context.Process(target=_run, args=[arguments, env, stdin, stdout, fresh])
        process.start()
    return process


def _run(arguments, env, stdin, stdout, fresh):
    with stdin, stdout:
        if os.isatty(stdin.fileno()):
            os.login_tty(os.dup(stdin.fileno()))
        for number, end in enumerate([stdin, stdout, stdout]):
            os.dup2(end.fileno(), number)
    if fresh:
        os.execve(sys.executable, [sys.executable, "-m", "client", *arguments], env)
    os.environ.clear()
    os.environ.update(env)
    sys.stdin, sys.stdout, sys.stderr = (
        os.fdopen(number, mode, encoding="utf-8", closefd=False) for number, mode in enumerate("rww")
    )
    sys.argv[1:] = arguments
    runpy.run_module("client", run_name="__main__", alter_sys=True)
