import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { eventually } from '../lab.ts';
import { FAULTS } from './catalogue.ts';
import { startSite } from './site.ts';

/** How often each fault strikes its site. `bench/faults.sh` sets more. */
const ROUNDS = Number(process.env.FAULT_ROUNDS ?? 1);

/** Those that CI runs. `npm run test:long` runs the others too. */
export const EVERYDAY_FAULTS = [
  'kill -9 of the worker',
  'kill -9 of Postgres',
  'a scan that always kills its worker',
];

function sweepOf(site) {
  const names = Object.keys(site.workspaces);
  const request = async () => {
    const { items } = await site.api.get('workspaces');
    for (const { id } of items) await site.api.post(`workspaces/${id}/scan`);
  };
  const proceed = () => site.cloud.fail(null);
  return {
    proceed,
    async begin() {
      await site.cloud.fail({ kind: 'hang' });
      const before = site.cloud.calls().length;
      await request();
      await eventually(() => {
        const reading = site.cloud
          .calls()
          .slice(before)
          .filter(({ id }) => id?.startsWith('i-'));
        expect(new Set(reading.map(({ pid }) => pid)).size).toBeGreaterThanOrEqual(names.length);
      });
    },
    expectUnknown: (name, reason) =>
      eventually(async () =>
        expect(await site.api.scan(name)).toMatchObject({
          status: 'unknown',
          reason: expect.stringMatching(reason),
        }),
      ),
    async again() {
      await proceed();
      await request();
    },
  };
}

/** Process ids come round again during a run, so the program counts too. A zombie names none. */
function isProvider(pid) {
  return existsSync(`/proc/${pid}`) && readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('demo-provider');
}

/** Stages a change, strikes, and expects nothing lost, doubled or left behind. */
export async function expectToSurvive(fault: string) {
  const site = await startSite(ROUNDS);
  const names = Object.keys(site.workspaces);
  for (const name of names) expect(await site.api.workspace(name)).toMatchObject({ status: 'clean' });
  const sweep = sweepOf(site);
  const drifted = [];

  for (let index = 0; index < ROUNDS; index++) {
    const address = `demo_instance.web[${index}]`;
    const name = names[(index + Object.keys(FAULTS).indexOf(fault)) % names.length];
    const lastScan = Number((await site.api.get('scans?limit=1')).items[0].id);
    await site.workspaces[name].change(address, { instance_type: 'large' });
    drifted.push(`${name} ${address}`);

    await FAULTS[fault](site, sweep);

    await eventually(async () => {
      const { items } = await site.api.get('findings?state=all&actionable=true&limit=1000');
      const stored = items.map((item) => `${item.workspace} ${item.address}${item.resolvedAt ?? ''}`);
      expect(stored.toSorted(), fault).toEqual(drifted.toSorted());
      expect(
        site.slack.posts.filter(({ text }) => text.includes(address)),
        fault,
      ).toHaveLength(1);
      expect((await site.api.get('workspaces?status=unknown')).items, fault).toEqual([]);
      expect((await site.api.get('system')).queue, fault).toMatchObject({ running: 0, due: 0, later: 0 });
      expect(
        site.cloud.calls().filter(({ pid }) => isProvider(pid)),
        fault,
      ).toEqual([]);
      expect(readdirSync(`${site.disk.fromOutside}/scratch`), fault).toEqual([]);
    }, 180);
    const scans = (await site.api.get('scans?limit=1000')).items;
    const wanted = drifted.filter((finding) => finding.startsWith(name)).length;
    const since = scans.filter((scan) => Number(scan.id) > lastScan && scan.workspace === name);
    expect(
      since.filter((scan) => scan.status !== 'unknown' && scan.findingCount !== wanted),
      fault,
    ).toEqual([]);
    expect(new Set(scans.map((scan) => scan.workspace + scan.startedAt)).size, fault).toBe(scans.length);
  }
  const told = site.slack.posts.flatMap(({ text }) => [...new Set(text.match(/demo_instance\.web\[\d+\]/g))]);
  expect(told).toHaveLength(ROUNDS);
}
