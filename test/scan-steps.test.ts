import { describe, expect, it } from 'vitest';
import { Estate } from '#test/demo';
import { folderDigests } from '#test/folders';
import { actionable, plansRun, Scanner } from '#test/scanner';

describe.each(['terraform', 'tofu'])('a scan with %s', (engine) => {
  it('finds drift, and adds a normal plan only when something has changed', async () => {
    const estate = new Estate(engine);
    const web = await estate.add('web', undefined, {
      files: { '../driftline.yaml': `defaults: { engine: ${engine} }` },
    });
    const scanner = new Scanner(estate.folder, estate.env);
    const before = folderDigests(estate.folder);

    const first = await scanner.scan();
    expect(first.result).toMatchObject({ status: 'clean', message: null, notes: [] });
    expect(first.snapshot).toMatchObject({
      engine: { name: engine },
      providers: [
        { source: 'driftline.test/examples/demo', version: '1.0.0', constraint: '>= 1.0.0', locked: true },
      ],
    });
    const quiet = await scanner.scan();
    expect(plansRun(quiet)).toEqual(['refresh-only']);
    expect(quiet.result).toEqual(first.result);

    await web.change('demo_instance.web', { instance_type: 'large' });
    const drifted = await scanner.scan();
    expect(plansRun(drifted)).toEqual(['refresh-only', 'normal']);
    expect(actionable(drifted)).toEqual(['demo_instance.web out-of-band-change']);
    expect(folderDigests(estate.folder)).toEqual(before);
  });
});
