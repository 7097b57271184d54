import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { Config } from '#config/schema';
import type { Workspace } from '#config/workspace';
import type { Finding } from '#contracts/finding';
import type { Store } from '#db/open';
import type { JobContext } from '#features/scheduling/context.job';
import { deliverRound } from '#features/alerts/jobs';
import { recordScan } from '#features/scans/record.job';
import { saveWorkspaces } from '#features/workspaces/store';
import { anOutcome, aResult, aWorkspace } from './builders.ts';
import { testStore } from './database.ts';
import { tempFolder } from './folders.ts';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;

/** Receives the generic webhook, under any path. */
export async function startReceiver() {
  const requests: { path: string; headers: IncomingHttpHeaders; body: string }[] = [];
  const statuses: number[] = [];
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      requests.push({ path: request.url!, headers: request.headers, body });
      response.writeHead(statuses.shift() ?? 204).end();
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const { port } = server.address() as AddressInfo;
  const messages = (path = 'hook') =>
    requests.filter((request) => request.path === `/${path}`).map(({ body }) => JSON.parse(body).data);
  return {
    requests,
    messages,
    titles: (path?: string) => messages(path).map(({ title }) => title),
    answerNext: (...next: number[]) => void statuses.push(...next),
    webhook: (path = 'hook', secret = 'signing secret') => ({
      url: `http://127.0.0.1:${port}/${path}`,
      secret,
    }),
  };
}

const toConfig = (settings: object) => Config.parse({ attribution: { enabled: false }, ...settings });

/** The real store and jobs, with scans that are given instead of run, and a clock that the test moves. */
export async function startFleet(settings: object, start = '2027-01-05T12:00:00Z', given?: Store) {
  const store = given ?? (await testStore());
  const { db } = store;
  const logged: string[] = [];
  let now = new Date(start);
  const context: JobContext = {
    db,
    config: toConfig(settings),
    workspaces: new Map(),
    dataDir: tempFolder(),
    dashboardUrl: 'https://driftline.example.com',
    log: pino({}, { write: (line) => void logged.push(line) }),
    signal: new AbortController().signal,
  };
  const round = () => deliverRound(context, { clock: () => now, hurry: false });

  async function add(name: string, owners: Partial<Workspace> = {}) {
    const workspace = aWorkspace({ name, ...owners });
    if (await db.workspace.count({ where: { id: workspace.id } })) return workspace;
    await saveWorkspaces(db, [workspace]);
    await db.workspace.update({ where: { id: workspace.id }, data: { createdAt: now } });
    return workspace;
  }

  return {
    ...store,
    context,
    logged,
    add,
    now: () => now,
    setClock: (time: string) => void (now = new Date(time)),
    configure: (next: object) => void (context.config = toConfig(next)),
    /** Stores a scan with these findings, or one that failed for this reason. */
    scan: async (name: string, found: Finding[] | string, owners?: Partial<Workspace>) => {
      const { id } = await add(name, owners);
      const result =
        typeof found === 'string'
          ? aResult({ name, status: 'unknown', reason: found })
          : aResult({ name, findings: found });
      const lease = {
        token: '',
        workspaceId: id,
        workerId: '',
        account: '',
        trigger: 'cli',
        full: false,
        attempt: 0,
      } as const;
      const outcome = anOutcome({ result, startedAt: now });
      await db.$transaction((transaction) =>
        recordScan(transaction, context, { lease, previous: null, outcome, willRetry: false }),
      );
    },
    /** A round of delivery now, and another after this long. */
    pass: async (ms = 5 * SECOND) => {
      await round();
      now = new Date(now.getTime() + ms);
      await round();
    },
  };
}
