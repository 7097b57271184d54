import { expect, test } from 'vitest';
import { openStore } from '#db/open';
import { inventoryRequest } from '#features/inventory/list.task';
import { requestTasks } from '#features/scheduling/tasks.store';
import { startDaemon } from '#test/daemon';
import { Estate } from '#test/demo';
import { writeFiles } from '#test/folders';
import { eventually } from '#test/lab';
import { startSlack } from '#test/slack';

test('the daemon sends a backlog as one digest, alerts on what appears later, and closes only what it listed', async () => {
  const [estate, slack] = [new Estate(), await startSlack()];
  await estate.add(
    'web',
    'resource "demo_security_group" "web" {}\nresource "demo_role" "app" {\n  name = "app"\n}\n',
  );
  await estate.cloud.edit(({ objects }) => {
    for (const index of [1, 2, 3]) objects[`vol-${index}`] = { name: `old-${index}` };
  });
  const config = {
    defaults: { team: 'web' },
    notifications: [{ match: { team: 'web' }, slack: slack.webhook() }],
  };
  writeFiles(estate.folder, { 'driftline.yaml': JSON.stringify(config) });
  const daemon = await startDaemon([estate.folder], { ...estate.env, DRIFTLINE_INVENTORY_DELAY: '0s' });
  const unmanaged = async () =>
    (await daemon.get('inventory/objects?status=unmanaged')).items.map(({ id }: any) => id).toSorted();
  const told = (text: string) =>
    eventually(() => expect(slack.posts.map((post) => post.text).join('\n')).toContain(text));

  await told('found 3 objects in no state');
  expect(slack.posts).toHaveLength(1);
  expect(await daemon.get('inventory')).toMatchObject({
    totals: { managed: 2, unmanaged: 3 },
    history: [{ account: '111111111111', managed: 2, unmanaged: 3 }],
  });
  expect((await daemon.get('inventory/objects?search=APP')).items).toMatchObject([
    { status: 'managed', managedBy: { workspace: 'web', address: 'demo_role.app' } },
  ]);
  for (const filter of ['status=unmanaged', 'status=unmanaged&attached=false'])
    expect((await daemon.get(`inventory/objects?${filter}&limit=1`)).total).toBe(3);
  expect((await daemon.get('reports/current')).inventory).toMatchObject([
    { account: '111111111111', unmanaged: 3 },
  ]);

  await estate.cloud.edit(({ objects }) => {
    delete objects['vol-1'];
    objects['db-1'] = { name: 'copy <!channel>' };
  });
  await using store = await openStore(estate.env.DRIFTLINE_DATA_DIR);
  const part = { cloudAccount: '111111111111', region: 'eu-west-1', types: ['demo_database'] };
  await requestTasks(store.db, [inventoryRequest(null, part)]);
  await told('copy &lt;!channel&gt; in eu-west-1');
  expect(await unmanaged()).toEqual(['db-1', 'vol-1', 'vol-2', 'vol-3']);
  expect(estate.cloud.calls().filter(({ call, id }) => call === 'list' && id === 'volume')).toHaveLength(1);

  await estate.cloud.edit(({ objects }) => delete objects['db-1']);
  await daemon.post('inventory/runs');
  await told('is gone');
  expect(await unmanaged()).toEqual(['vol-2', 'vol-3']);
});
