"""The refresher's life: wait for the lease, then refresh whenever one is due."""

import time
from contextlib import closing, suppress

from redis import OutOfMemoryError, RedisError

from glassvec.deployment import Deployment
from glassvec.model.settings import ModelSettings
from glassvec.store.state import model_state, partition_states
from glassvec_services import metrics
from glassvec_services.endpoint import Endpoint
from glassvec_services.refresher.leader import LOOP, Leader, check_settings
from glassvec_services.refresher.pace import Pace
from glassvec_services.refresher.reclaim import abandon
from glassvec_services.refresher.runner import RefreshFailed
from glassvec_services.refresher.schedule import Schedule
from glassvec_services.servers import PASSING
from glassvec_services.service import Service, Stopping
from glassvec_services.status import backlog_rows
from glassvec_services.tasks import TaskRunner
from glassvec_services.troubles import RETRY_SECONDS

_LEASE_SECONDS = 8
_LOOK_SECONDS = 0.2
_SUBJECT = "The refresher"
# The lease only keeps refreshers from getting in each other's way. The fences keep a deposed one harmless.
_HOLD_LEASE = """#!lua flags=allow-oom
local holder = redis.call('GET', KEYS[1])
if holder and holder ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
return 1
"""


def run_refresher(deployment: Deployment, endpoint: Endpoint, settings: ModelSettings, every: float) -> None:
    service = Service("refresher", deployment, endpoint)
    with suppress(*PASSING):  # They are checked again on taking the lead.
        check_settings(service.store, settings)
    tasks, script = TaskRunner(service), service.store.redis.register_script(_HOLD_LEASE)

    def hold_lease(seconds: float) -> bool:
        return bool(script([service.store.key("refresher-lease")], [service.id, round(seconds * 1000)]))

    def keep_lease() -> None:
        if service.facts.get("leads"):
            hold_lease(_LEASE_SECONDS)

    def give_up_lease() -> None:
        service.facts.update(leads=False, leads_well=False)
        with suppress(RedisError):
            hold_lease(0.001)

    def measure_pace() -> None:
        now, partitions, published = (
            time.monotonic(),
            partition_states(service.store),
            model_state(service.store).published,
        )
        service.facts["pace"] = {
            "records": records.per_second(now, sum(state.position for state in partitions)),
            "vectors": vectors.per_second(now, -backlog_rows(partitions, published.number if published else 0)),
        }

    records, vectors = Pace(), Pace()
    service.each_second += keep_lease, measure_pace
    service.bound_the_stop()
    with service.running(), suppress(Stopping):
        try:
            while not service.stopping.is_set():
                service.liveness.progress(LOOP)
                try:
                    service.facts["leads"] = hold_lease(_LEASE_SECONDS)
                    if service.facts["leads"]:
                        _lead(service, tasks, settings, every)
                    elif any(facts.get("leads_well") for facts in service.control.services()):
                        service.troubles.end(_SUBJECT)  # Not while two only take turns at failing.
                    service.stopping.wait(RETRY_SECONDS)
                except (*PASSING, RefreshFailed) as error:
                    metrics.RECOVERIES.inc()
                    give_up_lease()  # One that stands by may fare better.
                    service.pause(LOOP, service.troubles.report(_SUBJECT, error))
        finally:
            give_up_lease()


def _lead(service: Service, tasks: TaskRunner, settings: ModelSettings, every: float) -> None:
    try:
        with closing(Leader(service, tasks, settings)) as leader, closing(Schedule(service, every)) as schedule:
            leader.finish_pending()
            while not service.stopping.is_set():
                service.liveness.progress(LOOP)
                leader.fence.check()
                requests = service.control.refresh_requests()
                leader.follow_labels()
                is_wanted = requests != leader.state.answered or leader.is_outdated
                if (is_wanted or schedule.is_due(leader.state)) and not service.control.is_held():
                    leader.refresh(requests)
                leader.merge_some()
                service.troubles.end(_SUBJECT)
                service.facts["leads_well"] = True
                service.stopping.wait(_LOOK_SECONDS)
    except OutOfMemoryError:
        abandon(service.store)
        raise
