"""The tests run dbt hundreds of times in one process. This spares it work that has no effect on a run."""

import gc
from functools import cache

import jinja2
import parsedatetime
from dbt_common.behavior_flags import BehaviorFlagRendered
from dbt_common.events.base_types import EventLevel
from dbt_common.events.event_manager import EventManager

_compile, _fire, _compiled = jinja2.Environment.compile, EventManager.fire_event, {}


def compile_once(environment, source, *arguments, **options):
    if not isinstance(source, str) or not type(environment).__module__.startswith("dbt"):
        return _compile(environment, source, *arguments, **options)
    if (key := (type(environment), source)) not in _compiled:
        _compiled[key] = _compile(environment, source, *arguments, **options)
    return _compiled[key]


def fire_unless_unread(manager, event, level=None, **options):
    if manager.loggers or (level or event.level_tag()) != EventLevel.DEBUG:
        _fire(manager, event, level, **options)


jinja2.Environment.compile = compile_once
EventManager.fire_event = fire_unless_unread
# To word a warning, dbt looks up each frame of the stack among all modules. Under pytest that takes seconds.
BehaviorFlagRendered._default_source = staticmethod(lambda: "dbt")
parsedatetime.Constants = cache(parsedatetime.Constants)
gc.set_threshold(200_000, 20, 100)
