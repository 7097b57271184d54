// An editor of code over files in memory.
import path from 'node:path';
import { diffLines } from 'diff';
import { changesOf } from '#features/fixes/edit/changes';
import { Editor } from '#features/fixes/edit/editor';
import type { Program } from '#features/fixes/trace/program';
import { Sources, type Disk } from '#features/fixes/trace/sources';
import { childAt, plainOf } from '#features/fixes/trace/value';
import type { Json } from '#formats/json';

export function program(folder: string, more: Partial<Program> = {}): Program {
  const nothing = {
    varFiles: [],
    fromEnvironment: {},
    terragrunt: null,
    installed: new Map(),
    objects: new Map(),
  };
  return { folder, cliWorkspace: 'default', ...nothing, ...more };
}

export function editorOf(files: Record<string, string>, own = program('/app'), others: Program[] = []) {
  const disk: Disk = {
    read: (file) => files[file] ?? null,
    list: (folder) =>
      Object.keys(files).flatMap((file) =>
        file.startsWith(`${folder}/`) ? file.slice(folder.length + 1).split('/')[0]! : [],
      ),
    realPath: (file) => file,
    whyFixed: (file) => (file.startsWith('/vendor') ? 'It is in another repository.' : null),
  };
  const readers = others.map((other) => ({ name: 'other', program: other }));
  return new Editor(own, new Sources(disk), {
    readersOf: () => readers,
    nameOf: (file) => path.relative('/', file),
    hasUnseenReaders: (file) => file.startsWith('/library'),
    referencesIn: () => () => null,
  });
}

/** Gives each `[address, attribute, value]` its value, and returns the changed lines. */
export function edit(editor: Editor, ...wanted: [string, string, Json][]) {
  const before = editor.sources;
  const changes = wanted.flatMap(([address, attribute, to]) => {
    const code = childAt(editor.instance(address).values, attribute);
    const from = code ? plainOf(code) : null;
    const encode = (value: Json) => (code?.document ? JSON.stringify(value) : value);
    return changesOf(code, encode(from), encode(to)).map((one) => ({
      ...one,
      address,
      steps: [attribute, ...one.steps],
    }));
  });
  editor.expect(changes);
  for (const change of changes) editor.make(change);
  return editor.sources.editedFiles().flatMap((file) => [
    file,
    ...diffLines(before.textOf(file), editor.sources.textOf(file)).flatMap(({ added, removed, value }) =>
      added || removed
        ? value
            .split('\n')
            .slice(0, -1)
            .map((line) => (added ? '+' : '-') + line)
        : [],
    ),
  ]);
}

export const MODULE = `variable "size" {
  default = "small"
}

variable "limits" {
  default = { cpu = 1, memory = 2 }
}

resource "vm" "this" {
  size = var.size
  cpu  = var.limits.cpu
  zone = "a"
}
`;
export const calls = (source: string) =>
  ['a', 'b'].map((name) => `module "${name}" {\n  source = "${source}"\n}\n`).join('\n');
