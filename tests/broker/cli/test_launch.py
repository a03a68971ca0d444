"""What a default broker does not use costs it no time at launch."""

import subprocess
import sys

UNUSED = [
    "broker.cli.backup",
    "broker.cli.reload",
    "broker.destinations.admin",
    "broker.destinations.controls",
    "broker.destinations.routes",
    "broker.embedding",
    "broker.http.publish",
    "ctypes",
    "jwt",
    "prometheus_client",
]


def test_optional_parts_are_not_imported():
    program = "import sys, broker.cli.main, broker.cli.serving; print(*sys.modules)"
    imported = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "broker.server" in imported
    assert imported.isdisjoint(UNUSED)
