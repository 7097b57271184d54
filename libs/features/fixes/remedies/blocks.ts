// The remedies that add a block or a setting, where no value has to be traced.
import path from 'node:path';
import { blockAddress, parseAddress, quoteHcl } from '#formats/address';
import { formatPath } from '#formats/attribute-path';
import { LOCK_FILE } from '#formats/hcl/lock-file';
import { argumentOf, blocksIn, textAt } from '#formats/hcl/syntax';
import { braced } from '#formats/hcl/value';
import type { Path } from '#formats/json';
import type { Move } from '#contracts/result';
import { providerLabel } from '#util/names';
import { listed } from '#util/wording';
import { Refusal, type Editor } from '../edit/editor.ts';
import { addArgument, addBlock, addEntry, addListed, append, remove, replace } from '../edit/text-edits.ts';
import type { Edit } from '../trace/sources.ts';
import type { Proposal } from './baseline.ts';

/** Beside the last block of this type in the workspace's own folder, or else in a file named after it. */
export function addTopLevel(editor: Editor, type: string, file: string, text: string): void {
  const { folder } = editor.program;
  const last = editor.root.blocks.findLast(
    (block) => block.type === type && !block.json && path.dirname(block.piece.file) === folder,
  );
  const piece = last?.piece ?? editor.sources.pieces(path.join(folder, file)).at(-1);
  editor.write(piece ? [append(piece, text)] : []);
}

export function addMove({ from, to }: Move, editor: Editor): Proposal {
  const text = `moved ${braced([`from = ${from}`, `to = ${to}`])}`;
  if (!editor.root.blocks.some((block) => textAt(block) === text))
    addTopLevel(editor, 'moved', 'moved.tf', text);
  const description = `Adds a moved block from ${from} to ${to}.`;
  return { remedy: 'move', description, settles: [from, to].map((address) => ({ address, path: [] })) };
}

export function addRemoved(address: string, instances: string[], editor: Editor): Proposal {
  const text = `removed ${braced([`from = ${blockAddress(address)}`, `\nlifecycle ${braced(['destroy = false'])}`])}`;
  if (!editor.root.blocks.some((block) => textAt(block) === text))
    addTopLevel(editor, 'removed', 'removed.tf', text);
  const description = 'Adds a removed block, so that the object stays and leaves the state.';
  return { remedy: 'forget', description, settles: [{ address, path: [] }], forgets: instances };
}

/** `ignore_changes` takes no expression, so it holds for every instance of the block. */
export function addIgnore(address: string, paths: Path[], editor: Editor): Proposal {
  const entries = [...new Set(paths.map(formatPath))];
  for (const entry of entries) editor.write(ignoring(address, entry, editor));
  const scope =
    parseAddress(address).modules.length > 0 || address.endsWith(']')
      ? ', for every instance of its block'
      : '';
  const description = `Adds ${listed(entries)} to ignore_changes${scope}.`;
  return { remedy: 'ignore', description, settles: paths.map((one) => ({ address, path: one })) };
}

function ignoring(address: string, entry: string, editor: Editor): Edit[] {
  const { block } = editor.instance(address);
  const [lifecycle] = blocksIn(block, 'lifecycle');
  const list = argumentOf(lifecycle, 'ignore_changes');
  if (!lifecycle)
    return [addBlock(block, 'lifecycle', `lifecycle ${braced([`ignore_changes = [${entry}]`])}`)];
  if (!list) return [addArgument(lifecycle, 'ignore_changes', `[${entry}]`)];
  if (list.kind !== 'list')
    throw new Refusal(`All its changes are ignored already, at ${editor.where(list)}.`);
  return list.items.some((item) => [entry, JSON.stringify(entry)].includes(textAt(item)))
    ? []
    : addListed(list, entry);
}

/** The lock file loses its checksums for the provider, and the next `init` writes those of the old version. */
export function addPin(provider: string, version: string, editor: Editor): void {
  const requirements = editor.root.blocks.flatMap((block) =>
    block.type === 'terraform' ? blocksIn(block, 'required_providers').flatMap((one) => one.arguments) : [],
  );
  const requirement = requirements.find(({ name, value }) => {
    const source = /\bsource"?\s*[=:]\s*"([^"]+)"/.exec(textAt(value))?.[1] ?? `hashicorp/${name}`;
    return `/${provider}`.endsWith(`/${source.toLowerCase()}`);
  })?.value;
  if (!requirement)
    throw new Refusal(`The root module has no required_providers entry for ${providerLabel(provider)}.`);
  const quoted = quoteHcl(version);
  const written =
    requirement.kind === 'object'
      ? requirement.entries.find(({ key }) => /^"?version"?$/.test(textAt(key)))?.value
      : requirement;
  const edits = written ? [replace(written, quoted)] : [];
  if (!written && requirement.kind === 'object')
    edits.push(...addEntry(requirement, 'version', version, quoted));

  const [lockFile] = editor.sources.pieces(path.join(editor.program.folder, LOCK_FILE));
  const locked = blocksIn(lockFile?.body, 'provider').find(({ labels }) => labels[0] === provider);
  const isPinned = locked?.arguments.some(
    ({ name, value }) => name === 'version' && textAt(value) === quoted,
  );
  for (const argument of isPinned ? [] : (locked?.arguments ?? []))
    edits.push(argument.name === 'hashes' ? remove(argument) : replace(argument.value, quoted));
  editor.write(edits);
}
