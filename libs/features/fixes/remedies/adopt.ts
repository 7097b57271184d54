import path from 'node:path';
import { snakeCase } from 'es-toolkit';
import { blockAddress, quoteHcl } from '#formats/address';
import { argumentOf, textAt } from '#formats/hcl/syntax';
import { braced, formatHclBlock, formatHclValue, type Substitute } from '#formats/hcl/value';
import { childOf, type JsonObject } from '#formats/json';
import { Refusal, type Editor } from '../edit/editor.ts';
import { append } from '../edit/text-edits.ts';
import { Module } from '../trace/program.ts';
import { scalarOf } from '../trace/value.ts';
import { addTopLevel } from './blocks.ts';
import { GENERATED } from './references.ts';

const IMPORTS_FILE = 'imports.tf';
const LONGEST_NAME = 60;

/** A resource to write, and the object that it takes over. */
export interface Adoption {
  type: string;
  id: string;
  /** Words for its name. */
  name: string;
  values: JsonObject;
  /** The managed object that it belongs to, and which of its arguments holds which attribute of that. */
  parent?: { address: string; argument: string; attribute: string };
}

/** Writes the resource in the root module, with its import block. Returns its address. */
export function adopt({ type, id, name, values, parent }: Adoption, editor: Editor): string {
  const label = unusedLabel(editor, 'resource', [type], name);
  const condition = conditionFor(editor);
  const general = editor.surroundings.referencesIn({ prefix: '' }, `${type}.${label}`);
  const owner = parent && editor.instance(parent.address);
  const reference = parent && rootReference(parent.address, parent.attribute, editor);
  const substitute: Substitute = (text) =>
    (parent && text === childOf(values, parent.argument) ? reference : null) ??
    general(text) ??
    inModule(text, editor);
  const provider = owner?.module.call === null ? argumentOf(owner.block, 'provider') : undefined;
  const meta = [
    ...(condition ? [`count = ${condition} ? 1 : 0`] : []),
    ...(provider ? [`provider = ${textAt(provider)}`] : []),
  ];
  const written = formatHclBlock(`resource "${type}" "${label}"`, values, substitute);
  const resource = meta.length === 0 ? written : written.replace('{', () => `${braced(meta).slice(0, -1)}`);

  const address = `${type}.${label}${condition ? '[0]' : ''}`;
  const block = importBlock(address, id, condition);
  const own = editor.root.blocks.filter(
    (one) => one.type === 'resource' && !one.json && path.dirname(one.piece.file) === editor.program.folder,
  );
  const neighbour =
    own.findLast(({ labels }) => labels[0] === type) ??
    own.find(({ labels }) => labels.join('.') === blockAddress(parent?.address ?? ''));
  if (neighbour) editor.write([append(neighbour.piece, `${resource}\n\n${block}`)]);
  else addTopLevel(editor, 'import', IMPORTS_FILE, `${resource}\n\n${block}`);
  return address;
}

/** For an object whose resource is in the code already. */
export function addImport(address: string, id: string, editor: Editor): void {
  addTopLevel(editor, 'import', IMPORTS_FILE, importBlock(address, id, conditionFor(editor)));
}

function importBlock(address: string, id: string, condition: string | null): string {
  const only = condition ? [`for_each = ${condition} ? [true] : []`] : [];
  return `import ${braced([...only, `to = ${address}`, `id = ${quoteHcl(id)}`])}`;
}

function unusedLabel(
  editor: Editor,
  type: string,
  first: string[],
  words: string,
  module = editor.root,
): string {
  const base = snakeCase(words)
    .replaceAll(/[^\w]/g, '')
    .replaceAll(/(?<=\b[a-z]|_[a-z])_(?=\d)/g, '')
    .slice(0, LONGEST_NAME);
  const name = /^[a-z]/.test(base) ? base : `imported_${base}`;
  const taken = new Set(
    module.blocks.filter((block) => block.type === type).map(({ labels }) => labels.join('.')),
  );
  let label = name;
  for (let number = 2; taken.has([...first, label].join('.')); number++) label = `${name}_${number}`;
  return label;
}

/** Where other workspaces run the same root module: a test that holds for this one alone. */
function conditionFor(editor: Editor): string | null {
  const { program, sources, surroundings, root } = editor;
  const others = surroundings
    .readersOf(path.join(program.folder, IMPORTS_FILE))
    .filter((reader) => reader.program.folder === program.folder);
  if (others.length === 0 && (program.varFiles.length === 0 || program.terragrunt)) return null;
  if (others.length > 0 && others.every((other) => other.program.cliWorkspace !== program.cliWorkspace))
    return `terraform.workspace == ${quoteHcl(program.cliWorkspace)}`;
  const roots = others.map((other) => Module.root(other.program, sources));
  const names = root.blocks
    .filter((block) => block.type === 'variable' && !argumentOf(block, 'sensitive'))
    .map(({ labels }) => labels[0] ?? '');
  const isTelling = (name: string): boolean => /env|stage|account|region/.test(name);
  for (const name of [...names.filter(isTelling), ...(others.length > 0 ? names : [])]) {
    const [own, ...rest] = [root, ...roots].map((module) =>
      scalarOf(module.lookUp(['var', name]) ?? undefined),
    );
    if (typeof own === 'string' && rest.every((other) => other !== undefined && other !== own))
      return `var.${name} == ${formatHclValue(own)}`;
  }
  if (others.length === 0) return null;
  throw new Refusal(
    `Its root module is also that of ${others[0]?.name}, and no variable tells the two apart.`,
  );
}

function inModule(id: string, editor: Editor): string | null {
  const owners = GENERATED.test(id) ? [...editor.program.objects] : [];
  for (const attribute of ['arn', 'id']) {
    const [address] =
      owners.find(([one, values]) => values[attribute] === id && /^module\.(?!.*\.data\.)/.test(one)) ?? [];
    if (address) return rootReference(address, attribute, editor);
  }
  return null;
}

/** How the root module can refer to an attribute. A module that has no output for it gains one, if it can be edited. */
function rootReference(address: string, attribute: string, editor: Editor): string | null {
  const { module } = editor.instance(address);
  let reference = `${address.slice(module.prefix.length)}.${attribute}`;
  const wanted = childOf(editor.program.objects.get(address) ?? null, attribute);
  for (let prefix = module.prefix; prefix !== '';) {
    const inner = editor.root.all().find((one) => one.prefix === prefix);
    if (!inner?.call) return null;
    let name = inner.outputThatGives(wanted);
    if (name === null) {
      const last = inner.blocks.findLast(({ type, json }) => type === 'output' && !json);
      const piece =
        last?.piece ?? editor.sources.pieces(path.join(inner.folders[0] ?? '', 'outputs.tf')).at(-1);
      if (!piece || editor.sources.disk.whyFixed(piece.file)) return null;
      // Another caller may have no instance of that key.
      const value = reference.includes('[') ? `try(${reference}, null)` : reference;
      name = unusedLabel(
        editor,
        'output',
        [],
        reference.replace(/^[a-z]+_|\.(this|main|default)\b|\[0\]/g, ''),
        inner,
      );
      editor.write([append(piece, `output "${name}" ${braced([`value = ${value}`])}`)]);
    }
    const outer = inner.call.scope.module.prefix;
    reference = prefix.slice(outer.length) + name;
    prefix = outer;
  }
  return reference;
}
