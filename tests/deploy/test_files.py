"""Each deployment file is checked by its own tool, and then for what that tool cannot know."""

import os
import re
from importlib.metadata import version

import kubernetes_validate
import pytest
import yaml

from glassvec_services.local import kafka_server, programs, redis_server
from tests.support.compose import ROOT, compose_config, dockerfile, run

PROMETHEUS = ROOT / "deploy/prometheus"
IMAGE = f"glassvec:{version('glassvec')}"


def test_promtool_accepts_the_settings_and_passes_the_rules_tests(promtool):
    run(promtool, "check", "config", PROMETHEUS / "prometheus.yml")
    run(promtool, "test", "rules", PROMETHEUS / "rules.test.yml")


def test_every_alert_has_a_firing_case_a_quiet_case_and_a_runbook_entry():
    (group,) = yaml.safe_load((PROMETHEUS / "rules.yml").read_text())["groups"]
    alerts = {rule["alert"]: rule for rule in group["rules"] if "alert" in rule}
    tests = yaml.safe_load((PROMETHEUS / "rules.test.yml").read_text())["tests"]
    cases = {(case["alertname"], "exp_alerts" in case) for test in tests for case in test.get("alert_rule_test", ())}
    assert cases == {(name, fires) for name in alerts for fires in (True, False)}
    runbook = re.findall(r"^### (\w+)\n\n\*\*(\w+)", (ROOT / "docs/monitoring.md").read_text(), re.MULTILINE)
    assert dict(runbook) == {name: rule["labels"]["severity"].title() for name, rule in alerts.items()}
    assert all(rule["annotations"]["runbook"] == f"docs/monitoring.md#{name.lower()}" for name, rule in alerts.items())


def test_compose_is_safe_with_no_setting(tools, tmp_path):
    assert "feed" not in compose_config(tools, tmp_path)["services"], "nothing is downloaded unasked"
    services = compose_config(tools, tmp_path, "--profile", "nlm")["services"]
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", ())} == {"127.0.0.1"}
    for name, service in services.items():
        assert service["image"] == IMAGE or re.search(r":v?\d+\.\d+\.\d+$", service["image"])
        assert name == "secrets" or (service["healthcheck"]["test"] and service["restart"])
        assert not [key for key in service.get("environment", ()) if key.endswith(("PASSWORD", "TOKEN"))]
    assert [rest for word, rest in dockerfile() if word == "USER"] == ["10001"]


def test_compose_gives_the_servers_the_versions_and_settings_that_the_faults_were_tested_on(tools, tmp_path):
    services = compose_config(tools, tmp_path)["services"]
    kafka, redis = services["kafka"], services["redis"]
    assert (kafka["image"], redis["image"]) == (f"apache/kafka:{programs.KAFKA}", f"redis:{programs.REDIS}")
    wanted = {f"KAFKA_{key.upper().replace('.', '_')}": value for key, value in kafka_server.PROPERTIES.items()}
    assert wanted.items() <= kafka["environment"].items()
    options = dict(zip(redis["command"][2::2], redis["command"][3::2], strict=True))
    assert {f"--{key}": value.strip('"') for key, value in redis_server.OPTIONS.items()}.items() <= options.items()


@pytest.mark.parametrize(("overlay", "followers"), [("base", 0), ("nlm", 1)])
def test_the_manifests_fit_the_schemas_of_kubernetes_and_run_what_compose_runs(tools, tmp_path, overlay, followers):
    objects = list(yaml.safe_load_all(run(tools / "kustomize", "build", ROOT / "deploy/kubernetes" / overlay)))
    for each in objects:
        kubernetes_validate.validate(each, "1.35", strict=True)
    services = compose_config(tools, tmp_path, "--profile", "nlm")["services"]
    specs = {each["metadata"]["name"].split("-")[1]: each["spec"] for each in objects if each["kind"] == "Deployment"}
    assert specs.keys() == {"feed", "worker", "refresher", "api"} and specs["feed"]["replicas"] == followers
    for role, spec in specs.items():
        (container,) = spec["template"]["spec"]["containers"]
        assert (container["image"], container["args"]) == (IMAGE, services[role]["command"])
        assert f":{container['ports'][0]['containerPort']}/" in services[role]["healthcheck"]["test"][-1]
        assert container.keys() >= {"livenessProbe", "readinessProbe", "resources", "envFrom"}


def test_the_workflow_and_the_scripts_pass_their_linters(tools):
    run(tools / "actionlint", *ROOT.glob(".github/workflows/*"), env={"PATH": f"{tools}:{os.defpath}"})
    run(tools / "shellcheck", ROOT / ".ci/run", ROOT / "deploy/image/install.sh", *ROOT.glob("deploy/image/bin/*"))
