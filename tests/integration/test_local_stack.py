import socket
import subprocess
import sys
import threading
import uuid
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from redis import Redis

from glassvec.errors import GlassvecError
from glassvec.local_stack import Addresses, announced, find
from glassvec_services.local import ports, programs
from glassvec_services.local.stack import LocalStack

OWNER = """
import pathlib, sys
from glassvec_services.local.stack import LocalStack
with LocalStack(pathlib.Path(sys.argv[1])):
    print("ready", flush=True)
    sys.stdin.read()
"""


def create_topic(addresses: Addresses, name: str) -> None:
    admin = KafkaAdminClient(bootstrap_servers=addresses.kafka)
    admin.create_topics({name: {"num_partitions": 1, "replication_factor": 1}})
    admin.close()


def write(addresses: Addresses, name: str, value: bytes) -> None:
    """Append to a topic, in a transaction, and to a Redis list."""
    producer = KafkaProducer(bootstrap_servers=addresses.kafka, transactional_id=name)
    producer.init_transactions()
    producer.begin_transaction()
    producer.send(name, value)
    producer.commit_transaction()
    producer.close()
    with Redis.from_url(addresses.redis) as redis:
        redis.rpush(name, value)


def assert_holds(addresses: Addresses, name: str, values: list[bytes]) -> None:
    consumer = KafkaConsumer(
        bootstrap_servers=addresses.kafka,
        isolation_level="read_committed",
        auto_offset_reset="earliest",
        consumer_timeout_ms=30_000,
    )
    consumer.assign([TopicPartition(name, 0)])
    assert [next(consumer).value for _ in values] == values
    consumer.close()
    with Redis.from_url(addresses.redis) as redis:
        assert redis.lrange(name, 0, -1) == values


def is_gone(process: psutil.Process) -> bool:
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_shared_servers_take_transactions(servers: Addresses):
    name = f"test-{uuid.uuid4().hex}"
    create_topic(servers, name)
    write(servers, name, b"one")
    assert_holds(servers, name, [b"one"])


def test_data_and_addresses_survive_a_kill_and_a_restart(tmp_path: Path):
    home = tmp_path / "a home, with spaces"
    pipe = subprocess.PIPE
    with psutil.Popen([sys.executable, "-c", OWNER, home], stdin=pipe, stdout=pipe) as owner:
        assert owner.stdout.readline() == b"ready\n"
        addresses = find(home)
        assert addresses is not None
        create_topic(addresses, "kept")
        write(addresses, "kept", b"before the kill")
        descendants = owner.children(recursive=True)
        assert {"java", "redis-server"} <= {process.name() for process in descendants}
        owner.kill()
    assert find(home) is None

    with LocalStack(home) as stack:
        assert all(map(is_gone, descendants))
        assert stack.addresses == addresses
        write(addresses, "kept", b"before the stop")
    assert (stack.kafka.returncode, stack.redis.returncode) == (143, 0)
    assert find(home) is None

    with LocalStack(home):
        assert_holds(addresses, "kept", [b"before the kill", b"before the stop"])


class TestRunningStack:
    @pytest.fixture(scope="class")
    @staticmethod
    def extra_port(tmp_path_factory: pytest.TempPathFactory) -> int:
        return ports.choose(tmp_path_factory.mktemp("ports")).kafka

    @pytest.fixture(scope="class")
    @staticmethod
    def stack(tmp_path_factory: pytest.TempPathFactory, extra_port: int) -> Iterator[LocalStack]:
        properties = {
            "listeners": f"EXTRA://127.0.0.1:{extra_port}",
            "advertised.listeners": f"EXTRA://127.0.0.1:{extra_port}",
            "listener.security.protocol.map": "EXTRA:PLAINTEXT",
        }
        home = tmp_path_factory.mktemp("home")
        with LocalStack(home, kafka_properties=properties, redis_options={"maxmemory": "1000000000"}) as stack:
            yield stack

    def test_listens_on_its_loopback_ports_only(self, stack: LocalStack, extra_port: int):
        listening = {
            tuple(connection.laddr)
            for server in (stack.kafka, stack.redis)
            for connection in psutil.Process(server.pid).net_connections()
            if connection.status == psutil.CONN_LISTEN or connection.type == socket.SOCK_DGRAM
        }
        own = announced(stack.home)
        assert own is not None
        assert listening == {("127.0.0.1", port) for port in (*own, extra_port)}

    def test_refuses_a_second_stack(self, stack: LocalStack):
        with pytest.raises(GlassvecError, match="already running"), LocalStack(stack.home):
            pass
        assert find(stack.home) == stack.addresses

    def test_redis_comes_back_with_its_data_and_settings(self, stack: LocalStack):
        with Redis.from_url(stack.addresses.redis) as redis:
            redis.set("key", b"value")
        psutil.Process(stack.redis.pid).kill()
        stack.redis.stop()
        stack.redis.start()
        stack.wait_until_ready()
        with Redis.from_url(stack.addresses.redis) as redis:
            assert redis.get("key") == b"value"
            assert redis.config_get("maxmemory", "appendfsync", "save") == {
                "maxmemory": "1000000000",
                "appendfsync": "everysec",
                "save": "",
            }


def test_a_server_that_cannot_start_is_named_and_the_other_stopped(tmp_path: Path):
    stack = LocalStack(tmp_path, redis_options={"no-such-option": "1"})
    with pytest.raises(GlassvecError, match=r"Redis stopped with status 1\. See its logs in"), stack:
        pass
    assert not stack.kafka.alive()
    assert "no-such-option" in (tmp_path / "logs" / "redis.log").read_text()


@pytest.fixture
def empty_mirror(monkeypatch: pytest.MonkeyPatch) -> Iterator[tuple[str, list[str]]]:
    """The URL of a server that has nothing, and the paths asked of it."""
    asked: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            asked.append(self.path)
            self.send_response_only(404)
            self.end_headers()

        do_HEAD = do_CONNECT = do_GET

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def assert_says_what_to_do(error: GlassvecError) -> None:
    assert "\n" not in str(error)
    for advice in ("Try again", "HTTPS_PROXY", "GLASSVEC_KAFKA", "GLASSVEC_REDIS"):
        assert advice in str(error)


def test_a_failed_conda_download_says_what_to_do(tmp_path: Path, monkeypatch, empty_mirror):
    url, asked = empty_mirror
    monkeypatch.setenv("GLASSVEC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", url)
    for _ in range(2):  # The first failure must leave nothing that passes for a download.
        asked.clear()
        with pytest.raises(GlassvecError, match="download Java and Redis") as caught, LocalStack(tmp_path):
            pass
        assert_says_what_to_do(caught.value)
        assert any(path.startswith("/conda-forge/") for path in asked)


def test_a_failed_maven_download_says_what_to_do(tmp_path: Path, monkeypatch, empty_mirror):
    url, asked = empty_mirror
    tools = programs.fetch(print).tools
    cache = tmp_path / "cache"
    cache.mkdir()
    (cache / tools.name).symlink_to(tools)
    settings = tmp_path / "settings.xml"
    mirror = f"<mirror><id>empty</id><mirrorOf>*</mirrorOf><url>{url}</url></mirror>"
    settings.write_text(f"<settings><mirrors>{mirror}</mirrors></settings>")
    monkeypatch.setenv("GLASSVEC_CACHE", str(cache))
    monkeypatch.setenv("MAVEN_ARGS", f"--settings {settings}")

    with pytest.raises(GlassvecError, match=r"download Kafka.*maven\.log") as caught, LocalStack(tmp_path):
        pass
    assert_says_what_to_do(caught.value)
    assert any("maven-dependency-plugin" in path for path in asked)
