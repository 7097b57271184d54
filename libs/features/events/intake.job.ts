import { memoize } from 'es-toolkit';
import { declaredAccountId } from '#cloud/aws-account';
import type { Config } from '#config/schema';
import type { EventCounts, EventFate } from '#contracts/events';
import type { Database, Db } from '#db/database';
import { inventoryRequest } from '#features/inventory/list.task';
import { GLOBAL } from '#features/inventory/objects';
import { relativesAmong, workspacesUsing } from '#features/objects/queries';
import { PRIORITY, type NewTask } from '#features/scheduling/kind.task';
import { requestTasks } from '#features/scheduling/tasks.store';
import type { TrailCall } from '#formats/trail-event';
import { unique } from '#util/collections';
import { sha256 } from '#util/digest';
import { adds, isRoutine, namesOf, serviceOf } from './calls.ts';
import { markSeen, saveChanges, type NewChange } from './changes.store.ts';
import { typesAddedBy } from './lists.ts';
import type { ParsedMessage } from './message.ts';
import { outlineOf } from './outline.ts';
import { isAccountInIndex, listsOf } from './queries.ts';
import type { Source } from './source.ts';
import { saveReception } from './sources.store.ts';
import { idsByWorkspace, objectsMeant } from './targets.ts';
import { LATE_MS, waitForList } from './timing.ts';

/** Stores what the messages call for, with their tasks, in one transaction. After it they may be deleted. */
export async function takeMessages(
  { db: database, config }: { db: Database; config: Config },
  source: Source,
  messages: ParsedMessage[],
): Promise<void> {
  if (messages.length === 0) return;
  await database.$transaction(async (db) => {
    const screened = messages.map(screen);
    const calls = screened.filter((message) => typeof message !== 'string');
    const unseen = calls.length > 0 ? await markSeen(db, calls.map(idOf)) : new Set();
    const names = calls.filter((call) => unseen.has(idOf(call))).flatMap(namesOf);
    const intake = new Intake(db, config, await relativesAmong(db, names));
    const counts: EventCounts = {};
    let newestAt: Date | null = null;
    const count = (fate: EventFate): number => (counts[fate] = (counts[fate] ?? 0) + 1);
    for (const fate of screened.filter((message) => typeof message === 'string')) {
      // Each poll of CloudTrail covers the last one again, so only its new calls are counted.
      if (source.kind === 'sqs') count(fate);
    }
    for (const call of calls) {
      if (unseen.delete(idOf(call))) {
        count(await intake.take(call));
        if (new Date(call.event.at) > (newestAt ?? 0)) newestAt = new Date(call.event.at);
      } else if (source.kind === 'sqs') {
        count('repeated');
      }
    }
    await saveChanges(db, intake.changes);
    await requestTasks(db, [...intake.lists.values()]);
    await saveReception(db, source, { counts, newestAt });
  });
}

function screen(message: ParsedMessage): TrailCall | EventFate {
  if (typeof message === 'string') return message;
  const age = Date.now() - Date.parse(message.event.at);
  if (age > LATE_MS) return 'late';
  if (age < -LATE_MS) return 'malformed';
  return isRoutine(message) ? 'ignored' : message;
}

function idOf(call: TrailCall): string {
  return call.event.eventId ?? sha256(JSON.stringify([call.event, namesOf(call)]));
}

/** Finds what each call of one batch may have changed. */
class Intake {
  readonly changes: NewChange[] = [];
  readonly lists = new Map<string, NewTask>();
  private readonly listsOf = memoize((account: string) => listsOf(this.db, account));
  private readonly usersOf = memoize(
    (call: TrailCall) => workspacesUsing(this.db, serviceOf(call), placeOf(call)),
    {
      getCacheKey: ({ service, account, region }) => `${service} ${account} ${region}`,
    },
  );
  private readonly probed = new Set<string>();
  private readonly isKnown = memoize(
    async (account: string) =>
      Object.values(this.config.accounts).some(({ aws }) => declaredAccountId(aws) === account) ||
      isAccountInIndex(this.db, account),
  );

  constructor(
    private readonly db: Db,
    private readonly config: Config,
    private readonly relativesOf: Awaited<ReturnType<typeof relativesAmong>>,
  ) {}

  async take(call: TrailCall): Promise<EventFate> {
    const { account, event } = call;
    const byApply = event.via === 'terraform' || this.isOwnRole(event.principal);
    const named = this.readNamed(call, byApply);
    if (!named && account !== null && !(await this.isKnown(account))) return 'unknownAccount';
    if (byApply) return named ? 'apply' : 'ignored';
    // What a service does for itself, as in scaling, it does all day and to its own objects.
    if (event.via === 'aws-service') return named ? 'used' : 'ignored';
    const listed = (adds(call) || !named) && (await this.list(call));
    if (named || listed) return 'used';
    if (adds(call)) return 'ignored';
    return (await this.readService(call)) ? 'used' : 'ignored';
  }

  private isOwnRole(principal: string | null): boolean {
    const [, account, role] = /:(\d{12}):assumed-role\/([^/]+)\//.exec(principal ?? '') ?? [];
    return Object.values(this.config.accounts).some(
      ({ aws }) => aws?.roleArn?.includes(`:${account}:role/`) && aws.roleArn.endsWith(`/${role}`),
    );
  }

  /** Whether the call named any object that the fleet knows. */
  private readNamed(call: TrailCall, byApply: boolean): boolean {
    const names = namesOf(call);
    const { objects, parents, children } = this.relativesOf(names, placeOf(call));
    const targets = idsByWorkspace(
      objectsMeant(names, serviceOf(call), [...objects, ...parents, ...children]),
    );
    const outline = byApply
      ? null
      : outlineOf(
          call,
          objects.flatMap((object) => object.names),
        );
    const change = {
      kind: byApply ? 'apply' : 'object',
      call: outline,
      at: new Date(call.event.at),
    } as const;
    this.changes.push(...targets.map(([workspaceId, ids]) => ({ ...change, workspaceId, ids })));
    return targets.length > 0;
  }

  /** Whether the inventory lists a type that the call may have made. */
  private async list(call: TrailCall): Promise<boolean> {
    const { account: cloudAccount, region } = call;
    const known = cloudAccount && this.config.inventory.enabled && (await this.listsOf(cloudAccount));
    if (!known) return false;
    const types = typesAddedBy(call, unique(known.lists.map(({ type }) => type)));
    if (types.length === 0) return false;
    const lists = known.lists.filter(({ type }) => types.includes(type));
    const isRegional = lists.some((list) => list.region !== GLOBAL);
    const data = { cloudAccount, types, ...(isRegional && region && { region }) };
    const delayMs = waitForList(new Date(Math.max(...lists.map(({ triedAt }) => +triedAt))), new Date());
    this.lists.set(JSON.stringify(data), {
      ...inventoryRequest(known.account, data, PRIORITY.changed),
      delayMs,
    });
    return true;
  }

  /** Whether any workspace uses the call's service there. */
  private async readService(call: TrailCall): Promise<boolean> {
    const workspaceIds = await this.usersOf(call);
    const change = { kind: 'service', call: outlineOf(call, []), at: new Date(call.event.at) } as const;
    for (const workspaceId of workspaceIds.filter((id) => !this.probed.has(id))) {
      this.probed.add(workspaceId);
      this.changes.push({ ...change, workspaceId, ids: [] });
    }
    return workspaceIds.length > 0;
  }
}

/** A bucket's name is the same everywhere, and some calls on it are logged in us-east-1. */
function placeOf({ service, account, region }: TrailCall): { account: string | null; region: string | null } {
  return { account, region: service === 's3' ? null : region };
}
