"""A real nginx in front of a broker, configured by the deployment page's own snippet."""

import socket
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

from tests.support.manual import page, snippets
from tests.support.needs import program
from tests.support.processes import free_port
from tests.support.waiting import until

CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    server {{
        listen 127.0.0.1:{port};
        {snippet}
    }}
}}
"""


@contextmanager
def behind_nginx(broker_port, folder):
    """Gives the proxy's `port`, and the page's `url`, which ends in /games/."""
    (snippet,) = (code for language, code in snippets(page("deployment.md")) if language == "nginx")
    port, file = free_port(), folder / "nginx.conf"
    file.write_text(CONFIGURATION.format(port=port, snippet=snippet.replace(":8080", f":{broker_port}")))
    command = [program("nginx", "/usr/sbin/nginx"), "-p", folder, "-c", file, "-e", "stderr"]

    def is_listening():
        assert process.poll() is None, "nginx did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command) as process:
        try:
            until(is_listening)
            yield SimpleNamespace(port=port, url=f"http://127.0.0.1:{port}/games/")
        finally:
            process.kill()
