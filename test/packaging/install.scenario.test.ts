import { test } from 'vitest';
import { expectToScanAndServe, fromTarball } from '#test/install';

test('installed from a tarball, it scans and serves its dashboard', async () => {
  await expectToScanAndServe(await fromTarball());
});
