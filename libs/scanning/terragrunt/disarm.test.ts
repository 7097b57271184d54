import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '#test/folders';
import { disarm } from './disarm.ts';

const HOOKED = 'terraform {\n  before_hook "login" {\n    execute = ["sh"]\n  }\n}\n';

test('takes hooks out of a file of any name, and leaves prose about them', async () => {
  const readme = `# Hooks\n\nWrite one like so:\n\n${HOOKED}`;
  const json = JSON.stringify({ terraform: { after_hook: { tell: { execute: ['sh'] } }, source: '.' } });
  const tree = tempFolder({
    'root.hcl': HOOKED,
    'common.inc': HOOKED,
    'common.json': json,
    'README.md': readme,
  });
  await disarm(tree);
  const read = (name: string) => readFileSync(path.join(tree, name), 'utf8');
  expect(['root.hcl', 'common.inc'].map(read)).toEqual(Array(2).fill('terraform {\n\n\n\n}\n'));
  expect(JSON.parse(read('common.json'))).toEqual({ terraform: { source: '.' } });
  expect(read('README.md')).toBe(readme);
});
