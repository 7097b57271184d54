import type { Workspace } from '#config/workspace';
import type { Alert } from '#contracts/alert';
import type { Finding } from '#contracts/finding';
import type { StateHeader } from '#contracts/state';
import type { Store } from '#db/open';
import { evaluate } from '#features/system/evaluate.job';
import { recordScan } from '#features/scans/record.job';
import { onStateChange } from '#features/anomalies/state-change.job';
import type { ScanOutcome, Snapshot } from '#scanning/outcome';
import { anomaliesFor } from '#features/anomalies/queries';
import { previousScan } from '#features/scans/store';
import { startFleet } from './alerting.ts';
import { aFinding, anOutcome, aResult, aSnapshot, aWorkspace, AWS } from './builders.ts';
import { saveWorkspaces } from '#features/workspaces/store';

export interface GivenScan extends Partial<Omit<Snapshot, 'state'>> {
  version?: string;
  findings?: Finding[];
  state?: Partial<StateHeader>;
  fails?: boolean;
  outcome?: Partial<ScanOutcome>;
}

export const many = (count: number, overrides: Partial<Finding> = {}) =>
  Array.from({ length: count }, (_, index) =>
    aFinding({ address: `aws_instance.web[${index}]`, ...overrides }),
  );

export const REPLACED_BY_PROVIDER: Partial<Finding> = {
  cause: 'provider-change',
  confidence: 'proven',
  attributes: ['subnet_id'],
  nextApply: 'replaces',
  severity: 'high',
};

/** The real store, hooks and evaluation, with scans that are given instead of run. */
export async function recordedFleet(settings: object = {}, store?: Store) {
  const { db, url, context: base } = await startFleet(settings, undefined, store);
  const workspaces = new Map<string, Workspace>();
  const context = { ...base, workspaces };
  let read = 0n;

  async function add(name: string, overrides: Partial<Workspace> = {}) {
    const source = { id: '/infra', name: 'infra', kind: 'path' as const, folder: null };
    const workspace = aWorkspace({ name, source, ...overrides });
    if (!workspaces.has(workspace.id)) {
      workspaces.set(workspace.id, workspace);
      await saveWorkspaces(db, [workspace]);
    }
    return workspace;
  }

  const headerOf = (name: string, state: Partial<StateHeader> = {}) => ({
    ...aSnapshot().state,
    location: `s3://state/${name}`,
    ...state,
  });

  return {
    db,
    url,
    context,
    add,
    async scan(
      name: string,
      { version = '5.83.1', findings = [], state, fails, outcome, ...rest }: GivenScan = {},
    ) {
      const { id: workspaceId } = await add(name);
      const providers = [{ source: AWS, version, constraint: '~> 5.83', locked: true }];
      const snapshot = aSnapshot({ providers, state: headerOf(name, state), ...rest });
      const given = fails
        ? anOutcome({
            result: aResult({ status: 'unknown', reason: 'access-denied' }),
            state: snapshot.state,
            commit: snapshot.commit,
            ...outcome,
          })
        : anOutcome({ result: aResult({ findings, providers: { [AWS]: version } }), snapshot, ...outcome });
      const previous = await previousScan(db, workspaceId);
      const lease: any = { workspaceId, trigger: 'cli' };
      await db.$transaction((tx) =>
        recordScan(tx, context, { lease, previous, outcome: given, willRetry: false }),
      );
    },
    /** What the lock watch reports. */
    async watch(name: string, state: Partial<StateHeader>, holder: string | null = null) {
      const change = {
        workspaceId: (await add(name)).id,
        header: headerOf(name, state),
        readAt: new Date(),
        holder,
      };
      await db.$transaction((tx) => onStateChange(tx, context, change));
    },
    async anomalies() {
      await evaluate(context);
      return anomaliesFor(db, [...workspaces.keys()]);
    },
    async kinds() {
      return (await this.anomalies()).map(({ kind }) => kind).toSorted();
    },
    /** `kind transition: title` of each alert queued since the last call, but for drift and failed scans. */
    async alerts() {
      await evaluate(context);
      const rows = await db.outboxAlert.findMany({ where: { id: { gt: read } }, orderBy: { id: 'asc' } });
      read = rows.at(-1)?.id ?? read;
      return rows
        .map(({ alert }) => alert as unknown as Alert)
        .filter(({ kind }) => kind !== 'drift' && kind !== 'unknown')
        .map(({ kind, transition, title }) => `${kind} ${transition}: ${title}`);
    },
  };
}
