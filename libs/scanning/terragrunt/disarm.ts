import { lstatSync, writeFileSync } from 'node:fs';
import { glob } from 'tinyglobby';
import { parseHcl } from '#formats/hcl';
import { blocksOf, type HclBody } from '#formats/hcl-body';
import { MEGABYTE, readText } from '#system/files';
import { CONFIG_FILE } from './unit-files.ts';

const HOOKS = ['before_hook', 'after_hook', 'error_hook'];
/** They would run another engine, write outside the copy, or keep Terragrunt from preparing the unit. */
const SETTINGS = ['engine', 'terraform_binary', 'download_dir', 'exclude', 'skip'];
const MOCK = /^(mock_outputs.*|skip_outputs)$/;

type Lines = { line: number; endLine: number };

/** Takes hooks and mock outputs out of every Terragrunt file in a copy. Returns whether it found a hook. */
export async function disarm(tree: string): Promise<boolean> {
  const files = await glob('**/*.hcl{,.json}', {
    cwd: tree,
    dot: true,
    absolute: true,
    followSymbolicLinks: false,
  });
  let hooked = false;
  for (const file of files.filter((one) => CONFIG_FILE.test(one) && lstatSync(one).isFile())) {
    const text = readText(file, 16 * MEGABYTE);
    if (!/_hook|mock_outputs|engine|terraform_binary|download_dir|exclude|skip/.test(text)) continue;
    hooked ||= /\b(before|after)_hook\b/.test(text);
    writeFileSync(
      file,
      file.endsWith('.json')
        ? withoutKeys(text)
        : withoutLines(text, unwanted(parseHcl(text, file.slice(tree.length)))),
    );
  }
  return hooked;
}

function unwanted(body: HclBody): Lines[] {
  // A disabled dependency's mocks are what a real apply uses too.
  const mocked = blocksOf(body, 'dependency').filter(
    ({ attributes }) => attributes.get('enabled')?.value !== false,
  );
  return [
    ...blocksOf(body, 'terraform').flatMap(({ blocks }) => blocks.filter(({ type }) => HOOKS.includes(type))),
    ...SETTINGS.flatMap((name) => [...blocksOf(body, name), body.attributes.get(name) ?? []].flat()),
    ...mocked
      .filter(({ attributes }) => attributes.has('mock_outputs'))
      .flatMap(({ attributes }) =>
        [...attributes].flatMap(([name, lines]) => (MOCK.test(name) ? lines : [])),
      ),
  ];
}

/** Lines keep their numbers, so that Terragrunt's errors point at the user's file. */
function withoutLines(text: string, ranges: Lines[]): string {
  const lines = text.split('\n');
  for (const { line, endLine } of ranges) lines.fill('', line - 1, endLine);
  return lines.join('\n');
}

function withoutKeys(text: string): string {
  const keep = (key: string, value: unknown): unknown =>
    HOOKS.includes(key) || key.startsWith('mock_outputs') ? undefined : value;
  const entries = Object.entries(JSON.parse(text, keep) as object);
  return JSON.stringify(Object.fromEntries(entries.filter(([key]) => !SETTINGS.includes(key))));
}
