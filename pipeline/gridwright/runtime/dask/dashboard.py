"""Dask's dashboard, built when it is first visited. Bokeh is slower to import than all of Dask."""

from typing import Any

from distributed import Scheduler
from tornado.httputil import HTTPServerRequest
from tornado.web import Application


def serve_on_demand(scheduler: Scheduler) -> None:
    """Give a dashboard to a scheduler of this process that was started without one."""
    scheduler.http_application.add_application(_Placeholder(scheduler))


class _Placeholder(Application):
    def __init__(self, scheduler: Scheduler) -> None:
        super().__init__()
        self._scheduler = scheduler

    def find_handler(self, request: HTTPServerRequest, **options: Any) -> Any:
        from distributed.dashboard.scheduler import connect

        routes = self._scheduler.http_application
        routes.applications.remove(self)
        connect(routes, self._scheduler.http_server, self._scheduler, prefix="/")
        return routes.find_handler(request, **options)
