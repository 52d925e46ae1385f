"""Real Kafka and Redis for the tests: containers where Docker runs, the local stack elsewhere."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from glassvec_services.local import kafka_server, programs, redis_server
from glassvec_services.local.stack import Addresses, LocalStack

# testcontainers starts Confluent's image through scripts that the 7 series is known to have.
KAFKA_IMAGE = "confluentinc/cp-kafka:7.6.0"
REDIS_IMAGE = f"redis:{programs.REDIS}"


def running_servers(home: Path) -> AbstractContextManager[Addresses]:
    return _containers() if _docker_answers() else _local(home)


def _docker_answers() -> bool:
    import docker
    from docker.errors import DockerException

    try:
        with closing(docker.from_env(timeout=5)) as client:
            return bool(client.ping())
    except (DockerException, OSError):
        return False


@contextmanager
def _local(home: Path) -> Iterator[Addresses]:
    with LocalStack(home) as stack:
        yield stack.addresses


@contextmanager
def _containers() -> Iterator[Addresses]:
    """Containers with the settings of the local stack."""
    from testcontainers.community.kafka import KafkaContainer
    from testcontainers.community.redis import RedisContainer

    kafka = KafkaContainer(KAFKA_IMAGE).with_kraft()
    for key, value in kafka_server.PROPERTIES.items():
        kafka.with_env("KAFKA_" + key.upper().replace(".", "_"), value)
    options = " ".join(f"--{key} {value}" for key, value in redis_server.OPTIONS.items())
    redis = RedisContainer(REDIS_IMAGE).with_command(f"redis-server {options}")
    with kafka, redis:
        yield Addresses(
            kafka=kafka.get_bootstrap_server(),
            redis=f"redis://{redis.get_container_host_ip()}:{redis.get_exposed_port(redis.port)}/0",
        )
