"""The commands that ask something of a running service."""

from contextlib import closing, suppress
from typing import TYPE_CHECKING

import orjson

from glassvec.deployment import Topic
from glassvec.errors import GlassvecError
from glassvec_services.cli.options import (
    REFRESHER,
    SERVERS,
    WORKER,
    Count,
    Positive,
    RefresherOptions,
    Servers,
    WorkerOptions,
)
from glassvec_services.cli.run import DEFAULT_WORKERS, start_services
from glassvec_services.cli.terminal import progress, say, write_lines

if TYPE_CHECKING:
    from glassvec.broker.reading import Received
    from glassvec.store.state import Published


def refresh(*, hold: bool = False, resume: bool = False, servers: Servers = SERVERS) -> None:
    """Wait until all that was fed is in a published model, with its vectors and synonyms on their topics.

    Parameters
    ----------
    hold
        Instead, keep the current model until --resume. Articles still get vectors.
    resume
        End a hold, then refresh.
    """
    if hold and resume:
        raise GlassvecError("Give --hold or --resume, not both.")
    from glassvec_services.operations import Operator

    with closing(Operator(servers.running(), progress)) as operator:
        if hold or resume:
            operator.control.hold(hold)
        if hold:
            say("Refreshes are held. One that has begun will finish.")
        else:
            _say_published(operator.refresh())


def _say_published(published: "Published | None") -> None:
    if published is None:
        say("No article has been fed, so there is no model.")
    else:
        say(
            "Model {model}: {articles:,} articles, {terms:,} terms, {synonyms:,} synonym pairs.".format(
                **published.summary
            )
        )


def tail(topic: Topic, /, *, from_start: bool = False, until_end: bool = False, servers: Servers = SERVERS) -> None:
    """Print a topic's messages as JSON Lines of {"key", "value"}. A tombstone's value is null.

    Parameters
    ----------
    topic
        Which topic.
    from_start
        Begin with the oldest message, not with the next one.
    until_end
        Stop at the end of the topic, and do not wait for more.
    """
    from glassvec.broker.reading import Reader

    with suppress(KeyboardInterrupt), closing(Reader(servers.running(), topic)) as reader:
        ends = reader.ends()
        for messages in reader.read(dict.fromkeys(ends, 0) if from_start else ends, ends if until_end else None):
            write_lines(_as_line(message, is_ours=topic != "records") for message in messages)


def _as_line(message: "Received", *, is_ours: bool) -> bytes:
    key = None if message.key is None else message.key.decode(errors="replace")
    value: object = orjson.Fragment(message.value or b"null")
    if message.value and not is_ours:
        try:
            value = orjson.loads(message.value)
        except orjson.JSONDecodeError:
            value = message.value.decode(errors="replace")
    return orjson.dumps({"key": key, "value": value})


def verify(*, servers: Servers = SERVERS) -> None:
    """Count the stored articles again, and compare that with the counters and the model."""
    from glassvec.store.connection import RESTORE, Store
    from glassvec_services.verification import verify_published

    with closing(Store(servers.running())) as store:
        published, problems = verify_published(store, progress)
    if problems:
        write_lines(problem.encode() for problem in problems)
        raise GlassvecError(f"Model {published.number} in Redis does not match its articles. {RESTORE}")
    say("Model {model} matches a recount of its {articles:,} articles and {pairs:,} pairs.".format(**published.summary))


def reembed(
    *pmids: Count,
    rate: Positive = 2000,
    servers: Servers = SERVERS,
) -> None:
    """Send vectors again, with the current model.

    Parameters
    ----------
    pmids
        The articles. With none, all of them.
    rate
        At most this many articles a second.
    """
    from glassvec_services.operations import Operator

    with closing(Operator(servers.running(), progress)) as operator:
        unknown = operator.reembed(pmids, rate)
    if unknown:
        raise GlassvecError(f"No article is stored for {', '.join(map(str, unknown))}. Any others were sent.")
    say("The vectors are sent.")


def restore(
    *, refresher: RefresherOptions = REFRESHER, worker: WorkerOptions = WORKER, servers: Servers = SERVERS
) -> None:
    """Rebuild Redis from Kafka, with the same dimension ids.

    Running services do the work, with their own settings. This command runs those that are missing.
    """
    from glassvec.store.connection import Store
    from glassvec.store.control import Control
    from glassvec_services.operations import Operator, start_over
    from glassvec_services.supervisor import supervising

    _ = refresher.settings(), worker.kinds  # A bad file is refused before anything is erased.
    with supervising(servers.find() or servers.configured, servers.local_home, say) as supervisor:
        with closing(Store(supervisor.deployment)) as store:
            control = Control(store)
            if refresher != REFRESHER and any(facts["role"] == "refresher" for facts in control.services()):
                say("The running refresher's settings apply, not this command's. To change them, stop it first.")
            if control.is_held():
                say("The hold on refreshes ends.")
            start_over(supervisor.deployment)
            roles = {facts["role"] for facts in control.services()}
        if not roles >= {"worker", "refresher"}:
            workers = 0 if "worker" in roles else DEFAULT_WORKERS
            start_services(supervisor, workers, None if "refresher" in roles else refresher, worker)
        with closing(Operator(supervisor.deployment, progress)) as operator:
            _say_published(operator.refresh())


COMMANDS = refresh, tail, verify, reembed, restore
