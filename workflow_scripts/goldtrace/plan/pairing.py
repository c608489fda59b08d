"""Which repository lends its queries to which, for counterfactual no-gold tasks."""

from collections.abc import Sequence

from goldtrace.errors import InputError
from goldtrace.git.repository import Repository
from goldtrace.git.trees import list_tree
from goldtrace.mine.settings import MineSettings
from goldtrace.pairing.likeness import Profile, most_alike, profile
from goldtrace.pairing.stage import DONOR_KINDS
from goldtrace.plan.sources import Source, slug
from goldtrace.plan.specs import Spec

KIND = "counterfactual_no_gold"


def pairing_specs(sources: Sequence[Source], settings: MineSettings) -> dict[str, Spec]:
    """The `pair` job's spec, by the name of each repository for which there is a donor."""
    if KIND not in settings.kinds or not settings.per_kind:
        return {}
    mined = any(kind in settings.kinds for kind in DONOR_KINDS)
    donors = {
        source.name: source
        for source in sources
        if (source.head and mined) or any(sample.candidate.kind in DONOR_KINDS for sample in source.samples)
    }
    if not donors:
        raise InputError(
            f"{KIND} borrows the queries of {' or '.join(DONOR_KINDS)} tasks; add one to --kinds"
        )
    profiles = {source.name: _profile(source) for source in sources}
    specs = {}
    for target in sources:
        others = {name: profiles[name] for name in donors if name != target.name}
        if name := most_alike(profiles[target.name], others):
            where = {"donor": name, "donor_folder": slug(name), "donor_location": str(donors[name].folder)}
            specs[target.name] = where | {"quota": settings.per_kind}
    if not specs:
        raise InputError(f"{KIND} needs two repositories that are not copies of each other; add another")
    return specs


def _profile(source: Source) -> Profile:
    with Repository(source.folder) as repository:
        return profile(list_tree(repository, source.head or min(source.base_commits.values())))
