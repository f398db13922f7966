"""From a series' sites to its geographic profile."""

from dataclasses import dataclass

from core.geography.layers import Layers
from core.profiling import rossmo
from core.profiling.bayesian.findings import Beliefs, Finding, assumptions, findings_of
from core.profiling.bayesian.homes import home_prior
from core.profiling.bayesian.posterior import infer
from core.profiling.settings import ProfileSettings
from core.profiling.sites import WEAK_BELOW_SITES, Sites
from core.profiling.surface import Surface
from core.profiling.travel.metrics import require_layers

DEFAULTS = ProfileSettings()


@dataclass(frozen=True, eq=False)
class Profile:
    """Where the offender is likely based, and what was inferred on the way."""

    surface: Surface
    settings: ProfileSettings
    findings: tuple[Finding, ...]
    warnings: tuple[str, ...]
    buffer_m: float


def layers_in_use(settings: ProfileSettings, layers: Layers | None) -> Layers:
    """The layers that the settings leave switched on."""
    off = {"population": not settings.use_population} | dict.fromkeys(("water", "parks"), not settings.use_exclusions)
    in_use = {kind: layer for kind, layer in (layers or {}).items() if not off.get(kind)}
    require_layers(settings.metric, in_use)
    return in_use


def profile(sites: Sites, settings: ProfileSettings = DEFAULTS, layers: Layers | None = None) -> Profile:
    """Profile one series. Fewer than three distinct sites are refused."""
    sites, layers = sites.for_profiling(), layers_in_use(settings, layers)
    warnings = _warnings(sites, settings)
    if settings.model == "rossmo":
        travel = rossmo.travel_for(sites, settings, layers)
        buffer_m = rossmo.default_buffer_m(sites, travel) if settings.buffer_m is None else float(settings.buffer_m)
        assumed = assumptions(settings, travel, buffer_m)
        return Profile(rossmo.rossmo_surface(sites, settings, travel, buffer_m), settings, assumed, warnings, buffer_m)
    prior = home_prior(sites, layers)
    posterior = infer(sites, settings, layers, prior)
    beliefs = Beliefs(posterior)
    findings = findings_of(beliefs, settings)
    surface = posterior.surface(sites, prior, pooled=settings.model == "auto")
    return Profile(surface, settings, findings, warnings, beliefs.likely_buffer_m)


def _warnings(sites: Sites, settings: ProfileSettings) -> tuple[str, ...]:
    warnings = []
    if sites.distinct < WEAK_BELOW_SITES:
        warnings.append(f"This profile is weak: it rests on {sites.distinct} distinct sites, and needs five or more.")
    if settings.model == "bayes" and not settings.return_visits:
        warnings.append("This model takes every crime as an independent trip, so its regions are usually too small.")
    return tuple(warnings)
