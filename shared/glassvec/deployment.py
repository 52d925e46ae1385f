"""Where a running glassvec is, and what its topics and keys are called."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from glassvec.errors import GlassvecError

if TYPE_CHECKING:
    import ssl

Topic = Literal[
    "records",
    "vectors",
    "vectors.search",
    "vectors.pvtopic",
    "synonyms",
    "terms",
    "models",
    "rejects",
    "labels",
    "ledger",
    "subscribers",
]
TOPICS: tuple[Topic, ...] = get_args(Topic)


@dataclass(frozen=True, kw_only=True)
class Deployment:
    kafka: str | None = None
    """Kafka's bootstrap servers, as HOST:PORT with commas between. Without it and --redis: the local stack."""
    redis: str | None = field(default=None, repr=False)
    """Redis's URL: redis://[:PASSWORD@]HOST:PORT/DB, or rediss://... for TLS."""
    topic_prefix: str = "glassvec"
    """Topics are called PREFIX.records, PREFIX.vectors and so on."""
    topic_names: str = ""
    """Names for single topics, as in records=pubmed.in,vectors=pubmed.out."""
    key_prefix: str = "glassvec"
    """What Redis's keys start with."""
    partitions: int | None = None
    """Partitions of new topics (8 unless given): the most workers that can share the work. It cannot change."""
    replication: int | None = None
    """Replicas of new topics (the broker's default unless given)."""
    kafka_tls: bool = False
    """Reach Kafka over TLS."""
    kafka_ca_file: Path | None = None
    """The authorities that Kafka's certificate is checked against, in place of the system's. Implies TLS."""
    kafka_cert_file: Path | None = None
    """A client certificate with its key, in one PEM file. Implies TLS."""
    kafka_username: str | None = None
    """The SASL user."""
    kafka_password: str | None = field(default=None, repr=False)
    """The SASL password. Give it in the environment, where other users cannot see it."""
    kafka_sasl: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    """The SASL mechanism."""

    def __post_init__(self) -> None:
        for name in ("partitions", "replication"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise GlassvecError(f"--{name} must be at least 1.")
        if (self.kafka_username is None) != (self.kafka_password is None):
            raise GlassvecError("Set both GLASSVEC_KAFKA_USERNAME and GLASSVEC_KAFKA_PASSWORD, or neither.")
        if len(set(self.topics().values())) < len(TOPICS):
            raise GlassvecError("--topic-names gives two topics the same name.")

    def topics(self) -> dict[Topic, str]:
        names = {topic: f"{self.topic_prefix}.{topic}" for topic in TOPICS}
        for setting in filter(str.strip, self.topic_names.split(",")):
            topic, _, name = map(str.strip, setting.partition("="))
            if topic not in names or not name:
                raise GlassvecError(f"--topic-names takes TOPIC=NAME, with TOPIC one of {', '.join(TOPICS)}.")
            names[topic] = name
        return names

    def kafka_servers(self) -> list[str]:
        if not self.kafka:
            raise GlassvecError("GLASSVEC_REDIS is set but GLASSVEC_KAFKA is not. Set both, or neither.")
        return [server.strip().split("://")[-1] for server in self.kafka.split(",")]

    def kafka_ssl_context(self) -> "ssl.SSLContext | None":
        import ssl  # Every command imports this module, and few need that one.

        if not (self.kafka_tls or self.kafka_ca_file or self.kafka_cert_file):
            return None
        try:
            context = ssl.create_default_context(cafile=self.kafka_ca_file)
            if self.kafka_cert_file:
                context.load_cert_chain(self.kafka_cert_file)
        except OSError as error:
            raise GlassvecError(f"Cannot load --kafka-ca-file or --kafka-cert-file: {error}") from None
        return context

    def kafka_options(self) -> dict[str, Any]:
        """What every kafka-python client needs to connect."""
        context = self.kafka_ssl_context()
        protocol = "SSL" if context else "PLAINTEXT"
        options = {"bootstrap_servers": self.kafka_servers(), "ssl_context": context}
        if self.kafka_username is None:
            return options | {"security_protocol": protocol}
        return options | {
            "security_protocol": f"SASL_{protocol}",
            "sasl_mechanism": self.kafka_sasl,
            "sasl_plain_username": self.kafka_username,
            "sasl_plain_password": self.kafka_password,
        }
