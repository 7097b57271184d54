import { once } from 'node:events';
import { unwatchFile, watchFile } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { WorkspaceQuery } from '#contracts/workspace';
import type { Db } from '#db/database';
import { openStore } from '#db/open';
import { saveChanges } from '#features/events/changes.store';
import { idsByWorkspace } from '#features/events/targets';
import { relativesAmong } from '#features/objects/queries';
import { listWorkspaces } from '#features/workspaces/queries';
import { coalesce } from '#util/coalesce';
import { unique } from '#util/collections';
import { readCloud, type Cloud } from './cloud.ts';
import { ACCOUNTS, type DemoLayout } from './layout.ts';

const POLL_MS = 250;

/** Does for the demo's cloud files what CloudTrail and a queue do for AWS: says which objects were edited. */
export async function watchClouds(demo: DemoLayout, signal: AbortSignal): Promise<void> {
  await using store = await openStore(demo.folder);
  const files = Object.keys(ACCOUNTS).map((account) => {
    const file = demo.cloudOf(account);
    let known: Cloud | null = null;
    const look = coalesce(async () => {
      try {
        const edited = readCloud(file);
        if (known) await reportEdit(store.db, account, known, edited);
        known = edited;
      } catch {
        // An editor may have saved half a file. The next scan says so if it stays broken.
      }
    });
    void look();
    watchFile(file, { interval: POLL_MS, persistent: false }, () => void look());
    return file;
  });
  if (!signal.aborted) await once(signal, 'abort');
  for (const file of files) unwatchFile(file);
}

async function reportEdit(db: Db, account: string, before: Cloud, after: Cloud): Promise<void> {
  const edited = unique([...Object.keys(before.objects), ...Object.keys(after.objects)]).filter(
    (id) => !isDeepStrictEqual(before.objects[id], after.objects[id]),
  );
  const { objects, parents, children } = (await relativesAmong(db, edited))(edited);
  let targets = idsByWorkspace([...objects, ...parents, ...children]);
  // An image or a fault belongs to no one object.
  if (!isDeepStrictEqual({ ...before, objects: null }, { ...after, objects: null })) {
    const { items } = await listWorkspaces(db, WorkspaceQuery.parse({ account }));
    targets = items.map(({ id }) => [id, []]);
  }
  await saveChanges(
    db,
    targets.map(([workspaceId, ids]) => ({ workspaceId, ids, kind: 'object', call: null, at: new Date() })),
  );
}
