import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packagePath } from '#system/package-root';

const root = (...parts: string[]) => packagePath('libs', 'analysis', ...parts);
const FOLDERS = readdirSync(root('providers')).filter((name) => !name.includes('.') && name !== 'utilities');
/** Each only lists what the folders export. */
const REGISTRIES = /^providers\/(?:access|built-in|causes|hooks|spellings)\.ts$/;
const SPELLINGS = String.raw`
  azurerm amazon\w* googleapis k8s postgres arns? tags_all ec2 s3 route53 unique_id (?<![A-Za-z])Statement Principal Sid
  self_link (?:effective|terraform)_labels allUsers subscriptions resource_group\w* podSelector managedFields
`;
const NAMES = new RegExp(
  `(?<![a-z])(?:${[...FOLDERS, ...SPELLINGS.trim().split(/\s+/)].join('|')})(?![a-z])`,
);
const IN_PROSE = new RegExp(`(?<![A-Za-z])(?:${FOLDERS.join('|')}|arns?)(?![a-z])`, 'i');
/** The API publishes these two patterns, and the database has this column. */
const PUBLISHED = /'id-to-arn'|'arn-to-id'|^ +arn: /g;

test("no provider's name or spelling stands outside its folder", () => {
  const generic = readdirSync(root(), { recursive: true, encoding: 'utf8' }).filter(
    (file) => /(?<!\.test)\.ts$/.test(file) && !/^providers\/\w+\//.test(file) && !REGISTRIES.test(file),
  );
  expect(generic).toContain('diff/policy.ts');
  const found = generic.flatMap((file) =>
    readFileSync(root(file), 'utf8')
      .split('\n')
      .filter((line) => [NAMES, IN_PROSE].some((names) => names.test(line.replaceAll(PUBLISHED, ''))))
      .map((line) => `${file}: ${line.trim()}`),
  );
  expect(found).toEqual([]);
});
