"""Verifying a workflow: each of its datasets in turn, on one cluster."""

from gridwright.dataset.runs import RunRecord
from gridwright.dataset.workflow import Workflow
from gridwright.jobs.base import Fault
from gridwright.runtime.driver import Cluster
from gridwright.runtime.folder.heartbeat import Heartbeat
from gridwright.runtime.folder.ownership import refuse_if_running
from gridwright.runtime.progress import OnProgress, Progress
from gridwright.runtime.settings import Backend
from gridwright.runtime.verify import FaultsFound, Verifying
from gridwright.storage import Store
from gridwright.workflows.status import step_status
from gridwright.workflows.steps import StoredStep, stored_steps


class VerifyingWorkflow(Verifying):
    def prepare(self) -> float:
        if self.repair:
            refuse_if_running(self.store)
        return sum(Verifying(step.store, self.repair).prepare() for step in self._datasets())

    def find(
        self,
        folder: Store,
        record: RunRecord,
        cluster: Cluster,
        heartbeat: Heartbeat,
        on_progress: OnProgress | None,
    ) -> FaultsFound:
        workflow, faults, repaired = Workflow.read(self.store), list[Fault](), set[str]()
        backend = Backend(cluster=cluster, priority=record.priority)
        for stored in self._datasets():
            path = stored.step.path

            def show(now: Progress, path: str = path) -> None:
                heartbeat.progressed(now := now._replace(stage=f"{path}: {now.stage}"))
                heartbeat.checkpoint()
                if on_progress:
                    on_progress(now)

            result = Verifying(stored.store, self.repair).run(backend, show)
            heartbeat.count_part()
            mendable = result.can_be_repaired
            faults += [Fault(f"{path}: {text}", can_be_repaired=mendable) for text in result.faults]
            repaired |= {f"{path}/{name}" for name in result.repaired}
        for stored in stored_steps(self.store, workflow):
            if not stored.manifest() and not (found := step_status(stored)).is_done:
                message = f"{found.name}: it is {found.state}. `gridwright resume` goes on with it."
                faults.append(Fault(message, can_be_repaired=False))
            elif stored.results() is not None and (change := stored.change_of_sources()):
                message = f"{stored.step.path}: {change}. `gridwright run --redo` makes it again."
                faults.append(Fault(message, can_be_repaired=False))
        self.record_outcome(workflow.digest, faults)
        return FaultsFound(faults, repaired)

    def _datasets(self) -> list[StoredStep]:
        steps = stored_steps(self.store, Workflow.read(self.store))
        return [s for s in steps if s.step.is_job and s.manifest() and not s.is_impossible()]
