"""The container set-up, as far as it can be run without a container engine."""

import subprocess
import sys
from pathlib import Path

import yaml

from tests.support.data import NCSX_SMALL, import_files
from tests.support.server import Server, environment, free_port, wait_until

SERVICES = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())[
    "services"
]


def test_the_defaults_are_safe():
    assert [name for name, service in SERVICES.items() if "profiles" not in service] == ["app"]
    assert [port for service in SERVICES.values() for port in service.get("ports", [])] == [
        "127.0.0.1:8765:8765"
    ]
    for service in SERVICES.values():
        assert service["user"] not in ("0", "root")
        assert service["healthcheck"]["test"]
        for name, value in service.get("environment", {}).items():
            assert value.endswith(":-}") or not ("PASSWORD" in name or "TOKEN" in name)


def test_its_commands_and_health_checks_work_as_plain_processes(tmp_path):
    server = Server(tmp_path / "data")
    ports = {"8765": server.port} | {port: free_port() for port in ("8786", "8787", "8790")}
    env = environment(server.settings | {"scheduler": f"tcp://127.0.0.1:{ports['8786']}"})

    def on_this_machine(command):
        for port, free in ports.items():
            command = [
                word.replace(port, str(free)).replace("scheduler:", "127.0.0.1:")
                for word in command
            ]
        loopback = ["--host", "127.0.0.1"] if command[0] == "dask" else []
        return [Path(sys.executable).with_name(command[0]), *command[1:], *loopback]

    def is_healthy(name):
        check = on_this_machine(SERVICES[name]["healthcheck"]["test"][1:])
        return subprocess.run(check, capture_output=True).returncode == 0

    processes = []
    try:
        for name in ("scheduler", "worker", "app"):
            assert not is_healthy(name)
            command = [
                *on_this_machine(SERVICES[name]["command"]),
                *["--no-nanny"] * (name == "worker"),
            ]
            processes.append(
                subprocess.Popen(command, cwd=tmp_path, env=env, stderr=subprocess.DEVNULL)
            )
            wait_until(lambda name=name: is_healthy(name))
        (outcome,) = import_files(server.api, "orbits", {"field.csv": NCSX_SMALL.read_bytes()})
        assert outcome["status"] == "imported"
    finally:
        for process in processes:
            process.kill()
            process.wait()
