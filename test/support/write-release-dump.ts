// `npx tsx test/support/write-release-dump.ts` keeps data in the newest stored format, which every later release must open:
// a backup of the demo fleet after an operator's morning, and what the API then said of it.
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { packagePath } from '#system/package-root';
import { driftline } from './cli.ts';
import { launchDaemon } from './daemon.ts';
import { eventually, labEnvironment } from './lab.ts';
import { storedFacts } from './release.ts';

const folder = packagePath('test', 'fixtures', 'releases');
const format = readdirSync(packagePath('prisma', 'migrations')).findLast((name) => /^\d/.test(name));
const dump = path.join(folder, `${format}.gz`);
if (existsSync(dump)) throw new Error(`${dump} exists, and a released dump never changes.`);
const daemon = await launchDaemon(['--demo'], labEnvironment());
try {
  const [finding] = await eventually(async () => {
    const [shift] = (await daemon.get('shifts')).items;
    const anomalies = (await daemon.get('anomalies')).items;
    if (shift?.affected.length !== 2 || anomalies.length === 0) throw new Error('The demo is not staged yet');
    return (await daemon.get('findings?cause=out-of-band-change')).items;
  }, 600);

  const provider = 'driftline.test/examples/demo';
  const owner = 'platform';
  const later = '2099-01-01T00:00:00Z';
  await daemon.post('findings/triage', { ids: [finding.id], assignee: owner, comment: 'Asked on-call' });
  await daemon.post('rules', {
    attributes: ['tags.Scanned'],
    owner,
    reason: 'A job sets it',
    expiresAt: later,
  });
  await daemon.post('providers/holds', {
    provider,
    owner,
    reason: 'It replaces instances',
    reconveneAt: later,
  });
  const link = 'https://example.com/tickets/1';
  await daemon.post('providers/pins', { provider, version: '1.0.0', owner, link, reviewAt: later });
  await daemon.post('tokens', { name: 'ci', role: 'viewer' });
  await daemon.stop();

  const env = { ...daemon.env, DRIFTLINE_DATA_DIR: path.join(daemon.env.DRIFTLINE_DATA_DIR ?? '', 'demo') };
  const api = await launchDaemon([path.join(env.DRIFTLINE_DATA_DIR, 'fleet'), '--role', 'api'], env);
  const facts = await storedFacts(api).finally(() => api.stop());
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, `${format}.json`), `${JSON.stringify(facts, null, 2)}\n`);
  console.log((await driftline(['backup', dump], { env })).stderr);
} finally {
  await daemon.stop();
}
