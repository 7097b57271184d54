import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { startDaemon } from '#test/daemon';
import { Estate } from '#test/demo';
import { writeFiles } from '#test/folders';
import { commitAll } from '#test/git';
import { eventually } from '#test/lab';

test('a daemon runs a new release of a provider only once it is trusted', async () => {
  const estate = new Estate();
  await estate.add('web');
  await commitAll(estate.folder);
  estate.mirror.publish('demo', '1.1.0');
  const trusting = (name: string) =>
    writeFiles(estate.folder, { 'driftline.yaml': `providers: { canary: { every: 1s, trust: [${name}] } }` });
  const cache = path.join(estate.env.DRIFTLINE_DATA_DIR, 'cache');
  const isInstalled = () => existsSync(cache) && readdirSync(cache).some((name) => name.endsWith('-1.1.0'));

  // The public registry's provider of that name is another one.
  trusting('examples/demo');
  const daemon = await startDaemon([estate.folder], estate.env);
  await daemon.workspace('web');
  await eventually(async () =>
    expect(JSON.stringify(await daemon.get('providers/matrix'))).toContain('"1.1.0"'),
  );
  expect([(await daemon.get('providers/canaries')).items, isInstalled()]).toEqual([[], false]);

  trusting('driftline.test/examples/demo');
  await eventually(async () =>
    expect((await daemon.get('providers/canaries')).items).toMatchObject([
      { version: '1.1.0', status: 'harmful' },
    ]),
  );
  expect(isInstalled()).toBe(true);
});
