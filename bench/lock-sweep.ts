// `driftline locks` on S3 workspaces in moto, against bare requests for the same locks and states.
// Run: npm run build:node && npx tsx bench/lock-sweep.ts [WORKSPACES]
import assert from 'node:assert/strict';
import { S3 } from '@aws-sdk/client-s3';
import pLimit from 'p-limit';
import { s3Site } from '#test/backends/real-sites';
import { aLockRecord, aState, backendBlock } from '#test/backends/site';
import { CLI } from '#test/cli';
import { tempFolder, writeFiles } from '#test/folders';
import { labEnvironment, startMoto } from '#test/lab';
import { accounted, countRequests } from './support/cost.ts';

const names = Array.from({ length: Number(process.argv[2] ?? 1000) }, (_, index) => `app-${index}`);
const limit = pLimit(12);
const seconds = (since: number) => Number(((performance.now() - since) / 1000).toFixed(1));

const moto = await startMoto();
try {
  const site = await s3Site(moto, 'file');
  const counter = await countRequests(moto.endpoint);
  const env = { ...labEnvironment(counter.endpoint), DRIFTLINE_DATA_DIR: tempFolder() };
  const folder = tempFolder();
  await limit.map(names, async (name, index) => {
    writeFiles(folder, { [`${name}/main.tf`]: backendBlock(site.backend(name)) });
    await site.putState(name, 'default', aState(1, name));
    if (index % 20 === 0) await site.putLock!(name, aLockRecord());
  });

  const s3 = new S3({ ...moto.client, forcePathStyle: true });
  const Bucket = String(site.backend('').settings.bucket);
  const get = (Key: string) =>
    s3.getObject({ Bucket, Key }).then(({ Body }) => Body!.transformToString(), String);
  const bareStart = performance.now();
  await limit.map(names, (name) => Promise.all([get(`${name}/state`), get(`${name}/state.tflock`)]));
  const bare = seconds(bareStart);

  const rows = [];
  for (const sweep of ['first, on an empty data folder', 'second']) {
    const [start, requests] = [performance.now(), counter.requests];
    const { stdout, cpu } = await accounted([process.execPath, CLI, 'locks', folder, '--json'], { env });
    const wall = seconds(start);
    const count = (state: string) =>
      JSON.parse(stdout).locks.filter((lock: any) => lock.state === state).length;
    const held = Math.ceil(names.length / 20);
    assert.deepEqual([count('held'), count('free')], [held, names.length - held]);
    rows.push({
      sweep,
      free: count('free'),
      held: count('held'),
      requests: counter.requests - requests,
      'CPU s': Number(cpu.toFixed(1)),
      'wall s': wall,
      'wall against bare requests': Number((wall / bare).toFixed(2)),
    });
  }
  console.table(rows);
} finally {
  await moto.stop();
}
