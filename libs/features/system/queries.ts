import type { SystemStatus } from '#contracts/system';
import type { Db } from '#db/database';
import { liveWorkers } from '#features/scheduling/workers.store';
import { asJson } from '#db/as-json';

type StoredSystem = Omit<SystemStatus, 'version' | 'queue'> & {
  queue: Omit<SystemStatus['queue'], 'backend'>;
};

export async function readSystem(db: Db): Promise<StoredSystem> {
  const now = new Date();
  const [workers, leases, due, later, throttles, tasks] = await Promise.all([
    liveWorkers(db),
    db.lease.findMany({ include: { workspace: { select: { id: true, name: true } } } }),
    db.task.aggregate({
      where: { kind: 'scan', notBefore: { lte: now } },
      _count: true,
      _min: { notBefore: true },
    }),
    db.task.count({ where: { kind: 'scan', notBefore: { gt: now } } }),
    db.throttle.findMany({ where: { until: { gt: now } } }),
    db.$queryRaw<SystemStatus['tasks']>`
      SELECT kind, sum(running)::int AS running, sum(1 - running)::int AS due
      FROM (SELECT kind, 1 AS running FROM "Lease" UNION ALL SELECT kind, 0 FROM "Task" WHERE "notBefore" <= now()) t
      GROUP BY kind ORDER BY kind`,
  ]);
  return {
    workers: workers.map(({ id, host, accounts, slots, sandbox, startedAt, seenAt }) => ({
      ...asJson({ id, host, accounts, slots, sandbox: sandbox ?? null, startedAt, seenAt }),
      running: leases
        .filter(({ workerId }) => workerId === id)
        .flatMap(({ kind, workspace, grantedAt }) =>
          workspace
            ? { kind, workspaceId: workspace.id, workspace: workspace.name, since: grantedAt.toISOString() }
            : [],
        ),
    })),
    queue: {
      running: leases.filter(({ kind }) => kind === 'scan').length,
      due: due._count,
      later,
      oldestDueAt: due._min.notBefore?.toISOString() ?? null,
    },
    tasks,
    throttled: throttles.map(({ account, until }) => asJson({ account, until })),
    problems: workers.flatMap(({ problems }) => problems),
  };
}
