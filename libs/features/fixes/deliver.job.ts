import type { Workspace } from '#config/workspace';
import type { PullRequest } from '#contracts/fix';
import { recordAudit } from '#features/audit/store';
import type { JobContext } from '#features/scheduling/context.job';
import type { ProvenFix } from '#scanning/fixes/repository';
import { destinationOf, openRequestOf, publish, type Destination } from '#sources/forges/publish';
import { openRequestIn, saveRequest, storiesOf, type OpenRequest } from './pull-requests.store.ts';
import { requestText } from './request-text.ts';
import { keyOfTarget, type Selection } from './selection.ts';

const GONE = 'The drift that this request accepts is gone, so Driftline closed it.';

/** A workspace's pull request, as its forge has it now. */
export interface Delivery {
  workspace: Workspace;
  destination: Destination;
  /** Null once it is merged or closed. */
  open: OpenRequest | null;
}

export async function openDelivery(context: JobContext, workspace: Workspace): Promise<Delivery> {
  const { db, config, signal } = context;
  const destination = await destinationOf(config, workspace, signal);
  const stored = await openRequestIn(db, workspace.id);
  const current = stored && (await destination.forge.read(stored.number));
  if (current) await saveRequest(db, workspace.id, current);
  return { workspace, destination, open: current?.state === 'open' ? stored : null };
}

/** What an open request holds stays in it, beside what is asked for now. */
export function withContents({ open }: Delivery, selection: Selection): Selection {
  return {
    ...selection,
    chosen: [...selection.chosen, ...(open?.chosen ?? [])],
    addresses: [...selection.addresses, ...(open?.objects ?? [])],
  };
}

/** Opens or updates the request for a proven patch. Without one, it closes a request whose drift is gone. */
export async function deliver(
  context: JobContext,
  delivery: Delivery,
  fix: ProvenFix,
  actor: string,
  { isWhole = false } = {},
): Promise<PullRequest | null> {
  const { db, config } = context;
  const { workspace, destination, open } = delivery;
  const { result, changes, findings, chosen } = fix;
  const subject = workspace.name;
  if (changes.length > 0) {
    const stories = await storiesOf(db, workspace.id, config.server.publicUrl ? context.dashboardUrl : null);
    const text = requestText(workspace.name, result, findings, stories);
    const request = {
      ...(await publish(workspace, destination, { ...text, changes, commit: result.commit }, context)),
      note: null,
    };
    const objects = result.fixed.flatMap(({ cause, address }) => (cause === null ? address : []));
    await saveRequest(db, workspace.id, request, { chosen, objects });
    await recordAudit(db, { actor, action: 'workspace.pull-request', subject, note: request.url });
    return request;
  }
  // Drift that could not be planned or patched is not gone.
  const held = new Set([...(open?.chosen.map(({ key }) => key) ?? []), ...(open?.objects ?? [])]);
  const [lost] = result.leftOut.filter((target) => !open || held.has(keyOfTarget(target)));
  if (lost && open)
    await saveRequest(db, workspace.id, {
      note: `Its proof no longer holds for ${lost.address}. ${lost.reason}`,
    });
  if (lost || fix.problems.length > 0) return null;
  const stale = open ?? (isWhole ? await openRequestOf(workspace, destination, context) : null);
  if (!stale) return null;
  const request = { ...(await destination.forge.close(stale.number, GONE)), note: GONE };
  await saveRequest(db, workspace.id, request);
  await recordAudit(db, { actor, action: 'workspace.close-pull-request', subject, note: request.url });
  return request;
}
