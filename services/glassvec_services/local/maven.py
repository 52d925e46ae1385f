"""Kafka's jars by their Maven coordinates."""

import os
import ssl
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies

from glassvec_services.local.child import Child
from glassvec_services.local.programs import KAFKA, DownloadError, Programs

_HERE = Path(__file__).parent
_COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"


def install(programs: Programs, scratch: Path) -> None:
    scratch.mkdir(parents=True, exist_ok=True)
    (scratch / "pom.xml").write_bytes((_HERE / "pom.xml").read_bytes())
    log = scratch / "maven.log"
    log.unlink(missing_ok=True)
    options = [*_trust_options(programs, scratch, log), *_proxy_options(), os.environ.get("MAVEN_OPTS", "")]
    env = {
        **os.environ,
        "JAVA_HOME": str(programs.java_home),
        "MAVEN_OPTS": " ".join(["-XX:TieredStopAtLevel=1", *options]),
        # A mavenrc file may name another Java.
        "MAVEN_SKIP_RC": "1",
    }
    argv: list[str | Path] = [
        programs.maven,
        "--batch-mode",
        "--strict-checksums",
        # Maven otherwise remembers for a day that a download failed.
        "--update-snapshots",
        f"-Dmaven.repo.local={scratch / 'repository'}",
        f"-Dkafka.version={KAFKA}",
        f"-DoutputDirectory={programs.jars}",
        "-DincludeScope=runtime",
        _COPY,
    ]
    if Child("Maven", argv, env=env, log=log, cwd=scratch).run() != 0:
        raise DownloadError("Kafka", f"Maven failed, see {log}")


def _trust_options(programs: Programs, scratch: Path, log: Path) -> list[str]:
    """Make Java trust what Python does, such as the certificate of a proxy that inspects TLS."""
    bundle = ssl.get_default_verify_paths().cafile
    if bundle is None:
        return []
    argv: list[str | Path] = [programs.java, _HERE / "TrustStore.java", Path(bundle).absolute(), "trust.jks"]
    if Child("Java", argv, log=log, cwd=scratch).run() != 0:
        raise DownloadError("Kafka", f"Java could not read the certificates in {bundle}, see {log}")
    return ["-Djavax.net.ssl.trustStore=trust.jks"]


def _proxy_options() -> list[str]:
    """Maven does not read HTTPS_PROXY or NO_PROXY by itself."""
    proxies = getproxies()
    if not (address := proxies.get("https")):
        return []
    proxy = urlsplit(address if "://" in address else f"http://{address}")
    options = [
        "-Daether.connector.http.useSystemProperties=true",
        f"-Dhttps.proxyHost={proxy.hostname}",
        f"-Dhttps.proxyPort={proxy.port or 80}",
    ]
    if direct := proxies.get("no", "").replace(",", " ").split():
        options.append("-Dhttp.nonProxyHosts=" + "|".join(f"*{host.lstrip('*')}" for host in direct))
    return options
