import { expect, test } from 'vitest';
import { aWorkspace } from '#test/builders';
import { testStore } from '#test/database';
import { requestScans } from '#features/scheduling/requests.store';
import { neverScanned, saveWorkspaces } from './store.ts';

test('a first scan is wanted at once, though a scheduled turn has asked for a later one', async () => {
  const { db } = await testStore();
  await saveWorkspaces(
    db,
    ['due', 'later', 'unasked'].map((name) => aWorkspace({ name })),
  );
  await requestScans(db, ['due'], { trigger: 'schedule', slot: { at: Date.now() - 1000, from: 0 } });
  await requestScans(db, ['later'], { trigger: 'schedule', slot: { at: Date.now() + 3_600_000, from: 0 } });
  expect((await neverScanned(db)).toSorted()).toEqual(['later', 'unasked']);
});
