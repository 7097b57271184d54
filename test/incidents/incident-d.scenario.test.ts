import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { Result } from '#contracts/result';
import { driftline } from '#test/cli';
import { Estate } from '#test/demo';

const instance = (size: string) => `resource "demo_instance" "web" {\n  instance_type = "${size}"\n}\n`;
const volumes = (...names: string[]) =>
  names.map((name) => `resource "demo_volume" "${name}" {\n  name = "${name}"\n  size = 10\n}\n`).join('');

async function scan(estate: Estate) {
  const { stdout, stderr } = await driftline(['scan', estate.folder, '--json'], { env: estate.env });
  expect(stdout, String(stderr)).not.toBe('');
  const { workspaces } = JSON.parse(String(stdout)) as { workspaces: Result[] };
  return Object.fromEntries(workspaces.map((result) => [result.name, result]));
}

function told({ status, findings }: Result): string[] {
  const lines = findings
    .filter(({ actionable }) => actionable)
    .map(({ address, cause, pattern, nextApply }) =>
      [address, cause, pattern, nextApply].filter(Boolean).join(' '),
    );
  return [status, ...lines.toSorted()];
}

test('a resize, a deletion, a look-alike, state edits and an unapplied change are told apart', async () => {
  const estate = new Estate();
  const web = await estate.add('web', instance('small') + volumes('deleted', 'kept'));
  const data = await estate.add('data', volumes('swapped', 'forgotten', 'renamed', 'grown'));
  const pending = await estate.add('pending', instance('small'));
  expect(Object.values(await scan(estate)).map(told)).toEqual([['clean'], ['clean'], ['clean']]);

  await web.change('demo_instance.web', { instance_type: 'large' });
  await web.remove('demo_volume.deleted');
  pending.write({ 'main.tf': instance('medium') });
  const [swapped, forgotten] = ['swapped', 'forgotten'].map((name) => data.idOf(`demo_volume.${name}`));
  await estate.cloud.edit(({ objects }) => {
    objects['vol-new'] = { ...objects[swapped!], id: 'vol-new' };
    delete objects[swapped!];
  });
  await data.run(['state', 'rm', 'demo_volume.swapped', 'demo_volume.forgotten']);
  await data.run(['import', 'demo_volume.swapped', 'vol-new']);
  await data.run(['state', 'mv', 'demo_volume.renamed', 'demo_volume.other']);

  const morning = await scan(estate);
  expect(told(morning.pending!)).toEqual(['pending', 'demo_instance.web config-change updates']);
  expect(told(morning.web!)).toEqual([
    'drifted',
    'demo_instance.web out-of-band-change updates',
    'demo_volume.deleted deleted-outside creates',
  ]);
  expect(told(morning.data!)).toEqual([
    'drifted',
    'demo_volume.forgotten state-edit state-rm creates',
    'demo_volume.other state-edit state-mv destroys',
    'demo_volume.renamed state-edit state-mv creates',
    'demo_volume.swapped state-edit look-alike leaves',
  ]);
  expect(morning.web!.findings.find(({ type }) => type === 'demo_instance')?.fixes).toMatchObject([
    { kind: 'revert' },
    { kind: 'accept', code: null, unproven: true, location: { file: 'main.tf', line: 2 } },
  ]);
  const fixes = morning.data!.findings.flatMap((finding) => finding.fixes);
  expect(fixes.find(({ kind }) => kind === 'import')?.code).toContain(`id = "${forgotten}"`);

  // The drift is absorbed instead of fixed, and an unrelated edit makes the others plan afresh.
  await web.run(['apply', '-refresh-only', '-auto-approve']);
  await data.change('demo_volume.grown', { size: 20 });
  const noon = await scan(estate);
  expect(told(noon.web!)).toEqual(told(morning.web!));
  expect(noon.web!.findings.filter(({ absorbed }) => absorbed)).toHaveLength(2);
  expect(told(noon.data!)).toEqual(expect.arrayContaining(told(morning.data!)));

  // Driftline's own advice is followed.
  const blocks = new Set(
    fixes.filter(({ kind }) => kind === 'import' || kind === 'moved').map(({ code }) => code),
  );
  data.write({ 'repair.tf': [...blocks].join('\n') });
  await data.apply();
  expect(data.idOf('demo_volume.forgotten')).toBe(forgotten);
  web.write({ 'main.tf': instance('large') + volumes('kept') });
  await pending.apply();
  expect(Object.values(await scan(estate)).map(told)).toEqual([['clean'], ['clean'], ['clean']]);
});

test('a provider that was replaced in the state is a state edit', async () => {
  const estate = new Estate();
  const web = await estate.add('web', instance('small'));
  await scan(estate);

  const [from, to] = ['driftline.test/examples/demo', 'driftline.test/fork/demo'] as const;
  cpSync(path.join(estate.mirror.folder, from), path.join(estate.mirror.folder, to), { recursive: true });
  await web.run(['state', 'replace-provider', '-auto-approve', from, to]);
  for (const file of ['providers.tf', '.terraform.lock.hcl']) {
    web.write({ [file]: readFileSync(path.join(web.folder, file), 'utf8').replace(from, to) });
  }

  expect(told((await scan(estate)).web!)).toEqual([
    'drifted',
    'demo_instance.web state-edit replace-provider leaves',
  ]);
});
