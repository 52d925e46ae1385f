"""How the local Kafka is set up and run: one node that is both broker and controller."""

import base64
import os
import struct
import uuid
from collections.abc import Mapping
from pathlib import Path

from glassvec.errors import GlassvecError
from glassvec.local_stack import HOST, Ports
from glassvec_services.local.child import LOG_BYTES, Child
from glassvec_services.local.ports import ask
from glassvec_services.local.programs import Programs

PROPERTIES = {
    "auto.create.topics.enable": "false",
    "offsets.topic.replication.factor": "1",
    "offsets.topic.num.partitions": "1",
    "transaction.state.log.replication.factor": "1",
    "transaction.state.log.min.isr": "1",
    "transaction.state.log.num.partitions": "1",
    "share.coordinator.state.topic.replication.factor": "1",
    "share.coordinator.state.topic.min.isr": "1",
    "group.initial.rebalance.delay.ms": "0",
    "group.min.session.timeout.ms": "1000",
    # A subscriber may be away for 90 days, and Kafka forgets its position after 7.
    "offsets.retention.minutes": str(100 * 24 * 60),
    # There is no replica, so only the disk can keep what was acknowledged through a power cut.
    "log.flush.interval.messages": "1",
    # After a kill, the last segment of each partition is read again.
    "log.segment.bytes": str(256 * 2**20),
}

_CONFIG = "config/kafka.properties"

_LOGGING = {
    "log4j.rootLogger": "INFO, file",
    "log4j.appender.file": "org.apache.log4j.RollingFileAppender",
    "log4j.appender.file.File": "logs/kafka.log",
    "log4j.appender.file.MaxFileSize": str(LOG_BYTES),
    "log4j.appender.file.MaxBackupIndex": "1",
    "log4j.appender.file.layout": "org.apache.log4j.PatternLayout",
    "log4j.appender.file.layout.ConversionPattern": "%d %p %c{1}: %m%n",
}

_JAVA_OPTIONS = (
    "-Xms256m",
    "-Xmx512m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:+ExitOnOutOfMemoryError",
    # The file behind these counters would stay in the temporary folder after a kill.
    "-XX:-UsePerfData",
    "-Djava.net.preferIPv4Stack=true",
)

# Options meant for the user's other Java programs could open a JMX or debugger port.
_FOREIGN_OPTIONS = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")


def prepare(programs: Programs, home: Path, ports: Ports, overrides: Mapping[str, str], lock: int) -> Child:
    """Write the configuration, format new storage, and return the server, not yet started.

    It inherits `lock`. Paths are relative to `home`, whose name might not survive Kafka's parsing.
    """
    _write(home / _CONFIG, _properties(ports, overrides))
    _write(home / "config" / "log4j.properties", _LOGGING)
    env = {name: value for name, value in os.environ.items() if name not in _FOREIGN_OPTIONS}
    log = home / "logs" / "kafka-console.log"

    def java(*arguments: str) -> Child:
        argv: list[str | Path] = [
            programs.java,
            *_JAVA_OPTIONS,
            "-cp",
            f"config:{programs.jars}/*",
            *arguments,
        ]
        return Child("Kafka", argv, env=env, log=log, cwd=home, pass_fds=[lock])

    if not (home / "kafka" / "meta.properties").exists():
        cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        tool = java("kafka.tools.StorageTool", "format", f"--cluster-id={cluster}", "-c", _CONFIG)
        if tool.run() != 0:
            raise GlassvecError(f"Kafka could not format its storage. See its logs in {log.parent}.")
    return java("kafka.Kafka", _CONFIG)


def answers(port: int) -> bool:
    """Send an ApiVersions request, which the broker serves only once it has recovered its logs."""
    size, api_key, version, correlation, no_client_id = 10, 18, 0, 1, -1
    reply = ask(port, struct.pack(">ihhih", size, api_key, version, correlation, no_client_id))
    return reply[4:10] == struct.pack(">ih", correlation, 0)


def _properties(ports: Ports, overrides: Mapping[str, str]) -> dict[str, str]:
    listeners = f"PLAINTEXT://{HOST}:{ports.kafka},CONTROLLER://{HOST}:{ports.controller}"
    lists = {
        "listeners": listeners,
        "advertised.listeners": listeners,
        "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT",
    }
    return {
        "process.roles": "broker,controller",
        "node.id": "1",
        "controller.quorum.voters": f"1@{HOST}:{ports.controller}",
        "controller.listener.names": "CONTROLLER",
        "inter.broker.listener.name": "PLAINTEXT",
        "log.dirs": "kafka",
        # After a kill, the new broker has to wait until the old one's session has run out.
        "broker.session.timeout.ms": "3000",
        "broker.heartbeat.interval.ms": "500",
        **PROPERTIES,
        **overrides,
        # The caller cannot know our ports, so its listeners come on top of ours.
        **{key: f"{ours},{overrides[key]}" if key in overrides else ours for key, ours in lists.items()},
    }


def _write(path: Path, properties: Mapping[str, str]) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{key}={value}\n" for key, value in properties.items()), "utf-8")
