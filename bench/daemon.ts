// The daemon's memory and CPU when idle, and its memory over many scans of the demo provider.
// `npx tsx bench/daemon.ts [SCANS]`
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchDaemon } from '#test/daemon';
import { Estate } from '#test/demo';
import { writeFiles } from '#test/folders';

const SCANS = Number(process.argv[2] ?? 1000);
const STAGES = 4;
const SETTLE_SECONDS = 30;
const IDLE_SECONDS = 60;

const estate = new Estate();
const names = Array.from({ length: 10 }, (_, index) => `app-${index}`);
for (const name of names) await estate.add(name);
writeFiles(estate.folder, { 'driftline.yaml': 'defaults: { schedule: "0 0 29 2 *" }\n' });
const daemon = await launchDaemon([estate.folder], estate.env);

const proc = (file: string) => readFileSync(`/proc/${daemon.pid}/${file}`, 'utf8');
const megabytes = () => Math.round(Number(/VmRSS:\s+(\d+)/.exec(proc('status'))![1]) / 1024);
/** In hundredths of a second. */
const cpuTicks = () =>
  proc('stat')
    .split(' ')
    .slice(13, 15)
    .reduce((sum, ticks) => sum + Number(ticks), 0);

for (const name of names) await daemon.workspace(name);
await sleep(SETTLE_SECONDS * 1000);
const ticksBefore = cpuTicks();
await sleep(IDLE_SECONDS * 1000);
console.log(
  `Idle: ${megabytes()} MB, ${((cpuTicks() - ticksBefore) / IDLE_SECONDS).toFixed(2)} percent of a core`,
);

for (let stage = 1; stage <= STAGES; stage++) {
  for (let round = 0; round < SCANS / STAGES / names.length; round++) {
    // One in ten runs the engine, as if something had changed.
    await Promise.all(names.map((name, index) => daemon.scan(name, { full: index === 0 })));
  }
  const busy = megabytes();
  await sleep(SETTLE_SECONDS * 1000);
  console.log(`After ${(SCANS * stage) / STAGES} scans: ${busy} MB, and ${megabytes()} MB once idle`);
}
await daemon.stop();
