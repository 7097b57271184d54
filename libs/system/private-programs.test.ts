import { afterEach, expect, test, vi } from 'vitest';
import { addPrivateProgramsToPath } from './private-programs.ts';

afterEach(() => vi.unstubAllEnvs());

test.each([
  [undefined, ['/usr/bin', '/bin']],
  ['', ['/usr/bin', '/bin']],
  ['/opt/own', ['/opt/own']],
])('a PATH of %j keeps the machine first, and never gains the current folder', (given, first) => {
  vi.stubEnv('PATH', given);
  addPrivateProgramsToPath();
  const folders = process.env.PATH!.split(':');
  expect(folders.slice(0, first.length)).toEqual(first);
  expect(folders).not.toContain('');
});
