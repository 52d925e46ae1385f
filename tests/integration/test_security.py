"""The whole stream over Kafka with TLS and SASL, and Redis with TLS and a password."""

import socket
from contextlib import ExitStack, closing

import pytest
import trustme
from kafka import KafkaAdminClient

from glassvec_services.local.stack import Addresses, LocalStack
from tests.support.cluster import Cluster, glassvec
from tests.support.corpora import make_records

KAFKA_PASSWORD, REDIS_PASSWORD = "kafka-secret-4711", "redis-secret-0815"


def free_ports(count):
    with ExitStack() as sockets:
        return [sockets.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secured")
    authority, ca_file, server_file = trustme.CA(), folder / "ca.pem", folder / "server.pem"
    authority.cert_pem.write_to_path(ca_file)
    pkcs8_key_and_chain(authority.issue_cert("127.0.0.1"), server_file)
    kafka_port, redis_port = free_ports(2)
    kafka = {
        "listeners": f"SECURE://127.0.0.1:{kafka_port}",
        "advertised.listeners": f"SECURE://127.0.0.1:{kafka_port}",
        "listener.security.protocol.map": "SECURE:SASL_SSL",
        "listener.name.secure.sasl.enabled.mechanisms": "PLAIN",
        "listener.name.secure.plain.sasl.jaas.config": (
            f'org.apache.kafka.common.security.plain.PlainLoginModule required user_glassvec="{KAFKA_PASSWORD}";'
        ),
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": str(server_file),
    }
    redis = {
        "tls-port": redis_port,
        "tls-cert-file": server_file,
        "tls-key-file": server_file,
        "tls-auth-clients": "no",
        "requirepass": REDIS_PASSWORD,
    }
    addresses = Addresses(
        kafka=f"127.0.0.1:{kafka_port}",
        redis=f"rediss://:{REDIS_PASSWORD}@127.0.0.1:{redis_port}/0?ssl_ca_certs={ca_file}",
    )
    settings = {"kafka_ca_file": ca_file, "kafka_username": "glassvec", "kafka_password": KAFKA_PASSWORD}
    with (
        LocalStack(folder / "home", kafka_properties=kafka, redis_options=redis),
        closing(Cluster(addresses, folder, 2, topic_names="vectors=our-vectors", replication=1, **settings)) as cluster,
    ):
        yield cluster


def pkcs8_key_and_chain(certificate, file):
    """Kafka reads no other form of key."""
    from cryptography.hazmat.primitives import serialization as forms

    key = forms.load_pem_private_key(certificate.private_key_pem.bytes(), None)
    pkcs8 = key.private_bytes(forms.Encoding.PEM, forms.PrivateFormat.PKCS8, forms.NoEncryption())
    file.write_bytes(pkcs8 + certificate.cert_chain_pems[0].bytes())


def test_the_stream_runs_and_no_password_is_shown(secured):
    children = [secured.start(role, env={"GLASSVEC_LOG": "debug"}) for role in ("worker", "refresher")]
    secured.feed(make_records(400, seed=6))
    secured.refresh()
    secured.check()
    assert secured.services("worker")[0]["partitions"] == [0, 1], "Faust itself has joined the group"
    with closing(KafkaAdminClient(**secured.deployment.kafka_options())) as admin:
        assert "our-vectors" in admin.list_topics()
    shown = secured.run("status", "--json").stdout + "".join(child.log.read_text() for child in children)
    assert KAFKA_PASSWORD not in shown and REDIS_PASSWORD not in shown


@pytest.mark.parametrize(
    ("variable", "server"),
    [("GLASSVEC_KAFKA_PASSWORD", "Kafka"), ("GLASSVEC_REDIS", "Redis"), ("GLASSVEC_KAFKA_CA_FILE", "Kafka")],
)
def test_wrong_credentials_give_one_line_that_holds_no_password(secured, tmp_path, variable, server):
    trustme.CA().cert_pem.write_to_path(tmp_path / "stranger.pem")
    wrong = {
        "GLASSVEC_KAFKA_PASSWORD": "wrong-secret",
        "GLASSVEC_REDIS": secured.deployment.redis.replace(REDIS_PASSWORD, "wrong-secret"),
        "GLASSVEC_KAFKA_CA_FILE": str(tmp_path / "stranger.pem"),
    }
    refused = glassvec("status", env=secured.env | {variable: wrong[variable]}, check=False)
    assert refused.returncode == 1 and refused.stderr.count("\n") == 1
    assert server in refused.stderr and "secret" not in refused.stderr
