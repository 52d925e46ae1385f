"""The refresher's life: wait for the lease, then refresh whenever one is due."""

import time
from contextlib import closing, suppress

from redis import RedisError

from glassvec.deployment import Deployment
from glassvec.model.settings import ModelSettings
from glassvec.store.fence import Fenced
from glassvec.store.state import model_state
from glassvec_services import metrics
from glassvec_services.refresher.leader import Leader, RefreshFailed, Stopping, check_settings
from glassvec_services.refresher.schedule import Schedule
from glassvec_services.service import PASSING, RETRY_SECONDS, Service, log
from glassvec_services.tasks import TaskRunner

_LEASE_SECONDS = 8
_LONGEST_PAUSE = 60
# The lease only keeps refreshers from getting in each other's way. The fences keep a deposed one harmless.
_HOLD_LEASE = """
local holder = redis.call('GET', KEYS[1])
if holder and holder ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
return 1
"""


def run_refresher(deployment: Deployment, endpoint: metrics.Endpoint, settings: ModelSettings, every: float) -> None:
    service = Service("refresher", deployment, endpoint)
    check_settings(service.store, settings)
    tasks, script = TaskRunner(service), service.store.redis.register_script(_HOLD_LEASE)

    def hold_lease(milliseconds: int = _LEASE_SECONDS * 1000) -> bool:
        return bool(script([service.store.key("refresher-lease")], [service.id, milliseconds]))

    def each_second() -> None:
        _report_model(service)
        if service.facts.get("leads"):
            hold_lease()

    service.each_second.append(each_second)
    pause = RETRY_SECONDS
    with service.running(), suppress(Stopping):
        try:
            while not service.stopping.is_set():
                try:
                    service.facts["leads"] = hold_lease()
                    if service.facts["leads"]:
                        with closing(Leader(service, tasks, settings)) as leader:
                            _lead(service, leader, every)
                except (*PASSING, RefreshFailed) as error:
                    log.warning("The refresher will start again from what Redis holds: %s", error)
                    metrics.RECOVERIES.inc()
                    if not isinstance(error, Fenced):
                        failures = service.facts["failures"] = service.facts.get("failures", 0) + 1
                        service.facts["error"] = str(error)
                        pause = min(RETRY_SECONDS * failures, _LONGEST_PAUSE)
                service.stopping.wait(pause)
        finally:
            service.facts["leads"] = False
            with suppress(RedisError):
                hold_lease(1)


def _lead(service: Service, leader: Leader, every: float) -> None:
    with closing(Schedule(service, every)) as schedule:
        leader.finish_pending()
        while not service.stopping.is_set():
            service.facts.pop("error", None)
            service.facts.pop("failures", None)
            leader.fence.read()
            requests = service.control.refresh_requests()
            is_wanted = requests != leader.state.answered or leader.has_new_settings
            if not service.control.is_held() and (is_wanted or schedule.is_due(leader.state.published)):
                leader.refresh(requests)
            time.sleep(0.05)


def _report_model(service: Service) -> None:
    if published := model_state(service.store).published:
        metrics.MODEL_NUMBER.set(published.number)
        metrics.MODEL_TIME.set(published.time)
        for count in ("articles", "terms", "pairs", "synonyms"):
            metrics.MODEL_SIZE.labels(count).set(published.summary[count])
