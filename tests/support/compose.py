"""The Compose deployment without Docker: the same image steps, commands and environments, as plain processes.

Only what Docker's network and volumes would provide is replaced: hosts, ports and folders.
"""

import os
import re
import shutil
import socket
import subprocess
import sys
import sysconfig
from contextlib import ExitStack
from pathlib import Path

import orjson
import yaml
from numba.core.caching import UserProvidedCacheLocator

from glassvec_services.local import programs
from glassvec_services.local.child import Child

ROOT = Path(__file__).parents[2]
_SHARED_PORTS = 19092, 9092, 9093, 6379, 8300, 9090
_METRICS_PORT = 9460


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=400, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def compose_config(tools, project, *options):
    """As Compose understands the file, with `project` holding the settings."""
    command = tools / "docker-compose", "-f", ROOT / "docker-compose.yml", "--project-directory", project, *options
    return orjson.loads(run(*command, "config", "--format", "json", env={"HOME": str(project)}))


def dockerfile():
    """Its instructions, as pairs of a keyword and the rest."""
    lines = (ROOT / "deploy/Dockerfile").read_text().replace("\\\n", "").splitlines()
    return [tuple(line.split(maxsplit=1)) for line in lines if line and not line.startswith("#")]


def _free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


class Container:
    def __init__(self, stack, name, port):
        self.stack, self.name, self.port, self.service = stack, name, port, stack.services[name]
        self.log = stack.folder / f"{name}-{port}.log"
        (tmp := stack.folder / f"tmp-{port}").mkdir()
        given = (stack.image_env if "glassvec" in self.service["image"] else {}) | self.service.get("environment", {})
        self.env = {"TMPDIR": str(tmp)} | {key: self.here(value) for key, value in given.items()}
        self.env["PATH"] = f"{stack.folder}/opt/glassvec/bin:{stack.programs.tools}/bin:{stack.tools}:{os.defpath}"

    def here(self, text):
        return self.stack.here(text, self.port)

    def start(self, *command):
        self.child = Child(self.name, list(map(self.here, command)), env=self.env, log=self.log, cwd=self.env["TMPDIR"])
        self.child.start()

    def exec(self, *command, **options):
        return run(*map(self.here, command), env=self.env, cwd=self.env["TMPDIR"], **options)

    def is_healthy(self):
        assert self.child.alive(), self.log.read_text()
        kind, *command = self.service["healthcheck"]["test"]
        command = ["sh", "-c", command[0].replace("$$", "$")] if kind == "CMD-SHELL" else command
        return subprocess.run(list(map(self.here, command)), env=self.env, capture_output=True).returncode == 0

    @property
    def address(self):
        return self.here("api:8300" if self.name == "api" else f"127.0.0.1:{_METRICS_PORT}")


class NativeCompose:
    def __init__(self, tools, folder, settings):
        self.tools, self.folder, self.containers = tools, folder, []
        self.programs = programs.fetch(print)
        self._spare_ports = _free_ports(20)
        self._ports = {str(port): str(self._spare_ports.pop()) for port in _SHARED_PORTS}
        (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        self.services = compose_config(tools, folder, "--profile", "nlm")["services"]
        for service in self.services.values():
            for volume in service.get("volumes", ()):
                Path(self.here(volume["target"])).mkdir(parents=True, exist_ok=True)
        final_stage = dockerfile()[max(n for n, (keyword, _) in enumerate(dockerfile()) if keyword == "FROM") :]
        self.image_env = dict(pair.split("=") for word, rest in final_stage if word == "ENV" for pair in rest.split())
        self._entrypoint = orjson.loads(dict(final_stage)["ENTRYPOINT"])

    def here(self, text, metrics_port=0):
        text, ports = str(text), self._ports | {str(_METRICS_PORT): str(metrics_port)}
        if str(self.folder) in text:
            return text
        text = re.sub(r"\b(kafka|redis|api|localhost)(?=:\d)|\b0\.0\.0\.0|(?<=://)(?=:\d)", "127.0.0.1", text)
        text = re.sub(r"(?:^|(?<=:)|(?<=-p ))\d{4,5}\b", lambda port: ports.get(port[0], port[0]), text)
        return re.sub(r"(?<![^\s=])(?=/(opt/glassvec|secrets|data|var|etc|prometheus)\b)", str(self.folder), text)

    def build_image(self):
        """Run the Dockerfile's own steps on what `.dockerignore` lets through. Debian's packages are left out."""
        context = self.folder / "context"
        for name in re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
            (context / name).parent.mkdir(parents=True, exist_ok=True)
            if (ROOT / name).is_dir():
                shutil.copytree(ROOT / name, context / name, ignore=shutil.ignore_patterns("__pycache__"))
            else:
                shutil.copy(ROOT / name, context / name)
        install, compile_kernels = (rest for word, rest in dockerfile() if word == "RUN" and "/opt/glassvec" in rest)
        env = os.environ | {"UV_PYTHON": sys.executable, "PYTHONPATH": ""}
        run("sh", "-c", self.here(install), cwd=context, env=env)
        self._borrow_compiled_code()
        run("sh", "-c", self.here(compile_kernels), cwd=context, env=env)

    def _borrow_compiled_code(self):
        """What other tests have compiled need not be compiled again. Python and numba check that it fits the source."""
        (packages,) = self.folder.glob("opt/glassvec/venv/lib/*/site-packages")
        ours = Path(sysconfig.get_path("purelib"))
        for cache in ours.rglob("__pycache__"):
            if (folder := packages / cache.parent.relative_to(ours)).is_dir():
                shutil.copytree(cache, folder / cache.name, dirs_exist_ok=True)
        for kernel in (ROOT / "shared").rglob("*.nb[ic]"):
            source = packages / kernel.parents[1].relative_to(ROOT / "shared") / "any.py"
            cache = self.folder / "opt/glassvec/kernels" / UserProvidedCacheLocator.get_suitable_cache_subpath(source)
            cache.mkdir(exist_ok=True)
            shutil.copy(kernel, cache)

    def create(self, name):
        self.containers.append(Container(self, name, self._spare_ports.pop()))
        return self.containers[-1]

    def start(self, name):
        container = self.create(name)
        if name == "kafka":
            self._start_kafka(container)
        elif name == "prometheus":
            self._write_prometheus_config()
            container.start("prometheus", *container.service["command"])
        else:
            container.start(*(self._entrypoint if name != "redis" else ()), *container.service["command"])
        return container

    def close(self):
        for container in reversed(self.containers):
            if hasattr(container, "child"):
                container.child.stop()
                print(f"--- {container.name}\n{container.log.read_text()[-4000:]}")

    def _start_kafka(self, container):
        """Apache's image turns KAFKA_A_B into the property a.b, and formats new storage."""
        settings = {name[6:].lower().replace("_", "."): v for name, v in container.env.items() if name[:6] == "KAFKA_"}
        (file := self.folder / "kafka.properties").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
        java = self.programs.java, "-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"
        java += "-cp", f"{self.programs.jars}/*"
        run(*java, "kafka.tools.StorageTool", "format", "--cluster-id=AAAAAAAAAAAAAAAAAAAAAg", "-c", file)
        container.child = Child("kafka", [*java, "kafka.Kafka", file], log=container.log)
        container.child.start()

    def _write_prometheus_config(self):
        """With the targets that Compose's DNS would give, and frequent scrapes."""
        target = self.folder / "etc/prometheus"
        shutil.copytree(ROOT / "deploy/prometheus", target, dirs_exist_ok=True)
        config = yaml.safe_load((target / "prometheus.yml").read_text())
        config["global"] = {"scrape_interval": "2s", "evaluation_interval": "2s"}
        for job in config["scrape_configs"]:
            job["static_configs"] = [
                {"targets": [c.here(f"127.0.0.1:{lookup['port']}")], "labels": {"__meta_dns_name": c.name}}
                for lookup in job.pop("dns_sd_configs")
                for c in self.containers
                if c.name in lookup["names"]
            ]
        (target / "prometheus.yml").write_text(yaml.safe_dump(config))
