"""The specs of a plan's jobs, as the jobs get them."""

import importlib
import json

from goldtrace.workflow.jobs.job import from_json, spec_type


def spec_of(job):
    run = importlib.import_module(f"goldtrace.workflow.jobs.{job.module}").run
    return from_json(spec_type(run), json.loads(json.dumps(job.spec, sort_keys=True)))


def specs_by_rule(plan):
    """For a plan of one repository. Where a rule has several jobs, it is the last one's spec."""
    return {job.rule: spec_of(job) for job in plan.jobs}


def provenance_of(plan):
    (page,) = plan.jobs_of("page")
    return page.spec["provenance"]
