import type { FileLocation } from '#contracts/finding';
import type { BackendCode, CodeAttribute, ModuleFacts, ProviderRequirement, ResourceCode } from './code.ts';
import { blocksOf, stringOf, valuesOf, type HclAttribute, type HclBlock, type HclFile } from './body.ts';

export interface ParsedFile extends HclFile {
  file: string;
}

/** One block, or a block and its overrides, which come later and win. */
type Layers = { file: string; block: HclBlock }[];

const MODES = { resource: 'managed', data: 'data', ephemeral: 'ephemeral' } as const;

function isOverride({ file }: ParsedFile): boolean {
  return /(^|[/_])override\.(tf|tofu)(\.json)?$/.test(file);
}

/** The facts of one folder's files, with override files merged as the engines merge them. */
export function moduleFacts(files: ParsedFile[]): ModuleFacts {
  const ordered = [...files.filter((file) => !isOverride(file)), ...files.filter(isOverride)];
  const top: Layers = ordered.flatMap(({ file, blocks }) => blocks.map((block) => ({ file, block })));
  const all = [...top, ...nested(ofType(top, 'check'), 'data')];
  const terraform = ofType(all, 'terraform');
  const providerBlocks = ofType(all, 'provider').map((layer) => ({
    name: labelOf([layer]),
    location: locationOf([layer]),
    attributes: attributesOf([layer]),
    hasSettings:
      layer.block.blocks.length > 0 ||
      [...layer.block.attributes.keys()].some((name) => !/^(alias|version)$/.test(name)),
  }));
  return {
    backend: backendOf(terraform),
    requiredVersions: requiredVersionsOf(ordered),
    encrypted: nested(terraform, 'encryption').length > 0,
    providers: [...attributesOf(nested(terraform, 'required_providers'))].map(requirementOf),
    providerBlocks,
    calls: byLabels(ofType(all, 'module')).map((layers) => {
      const attributes = attributesOf(layers);
      const source = textOf(attributes.get('source')?.value) ?? '';
      const version = textOf(attributes.get('version')?.value);
      return { name: labelOf(layers), source, version, location: locationOf(layers), attributes };
    }),
    resources: Object.entries(MODES).flatMap(([type, mode]) =>
      byLabels(ofType(all, type)).map((layers) => resourceOf(mode, layers)),
    ),
    variables: byLabels(ofType(all, 'variable')).map((layers) => {
      const attributes = attributesOf(layers);
      const sensitive = isOn(attributes.get('sensitive')) || isOn(attributes.get('ephemeral'));
      return {
        name: labelOf(layers),
        sensitive,
        default: attributes.get('default') ?? null,
        type: attributes.get('type')?.source.replaceAll('"', ''),
      };
    }),
    locals: attributesOf(ofType(all, 'locals')),
    moved: ofType(all, 'moved').map(({ block }) => ({
      from: referenceOf(block.attributes.get('from')),
      to: referenceOf(block.attributes.get('to')),
    })),
    functions: [...new Set(files.flatMap((file) => file.functions))],
  };
}

function backendOf(terraform: Layers): BackendCode | null {
  const layer = nested(terraform, 'backend', 'cloud').at(-1);
  if (!layer) return null;
  const { block } = layer;
  const unevaluated = [...block.attributes].filter(([, { value }]) => value === undefined);
  return {
    type: block.labels[0] ?? block.type,
    settings: valuesOf(block),
    expressions: Object.fromEntries(unevaluated.map(([name, { source }]) => [name, source])),
    location: locationOf([layer]),
  };
}

function requiredVersionsOf(files: ParsedFile[]): string[] {
  return files.reduce<string[]>((earlier, file) => {
    const own = blocksOf(file, 'terraform').flatMap((block) => stringOf(block, 'required_version') ?? []);
    return isOverride(file) && own.length > 0 ? own : [...earlier, ...own];
  }, []);
}

function requirementOf([localName, { value, location }]: [string, CodeAttribute]): ProviderRequirement {
  const { source, version } = (typeof value === 'string' ? { version: value } : (value ?? {})) as {
    source?: unknown;
    version?: unknown;
  };
  return {
    localName,
    source: textOf(source) ?? `hashicorp/${localName}`,
    constraint: textOf(version),
    location,
  };
}

function resourceOf(mode: ResourceCode['mode'], layers: Layers): ResourceCode {
  const lifecycle = nested(layers, 'lifecycle');
  const settings = attributesOf(lifecycle);
  const ignored = lifecycle.map(({ block }) => block.attributes.get('ignore_changes')).findLast(Boolean);
  return {
    mode,
    type: labelOf(layers),
    name: labelOf(layers, 1),
    location: locationOf(layers),
    attributes: attributesOf(layers),
    lifecycle: {
      location: lifecycle.length > 0 ? locationOf(lifecycle) : null,
      preventDestroy: isOn(settings.get('prevent_destroy')),
      createBeforeDestroy: isOn(settings.get('create_before_destroy')),
      ignoreChanges: ignored ? (ignored.items ?? [referenceOf(ignored)]).map(withoutQuotes) : [],
      ignoreChangesLocation: settings.get('ignore_changes')?.location ?? null,
    },
  };
}

function attributesOf(layers: Layers): Map<string, CodeAttribute> {
  const attributes = new Map<string, CodeAttribute>();
  for (const { file, block } of layers) {
    for (const { type, labels, line } of block.blocks.toReversed()) {
      const name = type === 'dynamic' ? (labels[0] ?? type) : type;
      attributes.set(name, { location: { file, line }, source: '', value: undefined });
    }
    for (const [name, { line, source, value }] of block.attributes) {
      attributes.set(name, { location: { file, line }, source, value });
    }
  }
  return attributes;
}

function ofType(layers: Layers, ...types: string[]): Layers {
  return layers.filter(({ block }) => types.includes(block.type));
}

function nested(layers: Layers, ...types: string[]): Layers {
  const inner = layers.flatMap(({ file, block }) => block.blocks.map((child) => ({ file, block: child })));
  return ofType(inner, ...types);
}

function byLabels(layers: Layers): Layers[] {
  const groups = new Map<string, Layers>();
  for (const layer of layers) {
    const key = layer.block.labels.join('.');
    groups.set(key, [...(groups.get(key) ?? []), layer]);
  }
  return [...groups.values()];
}

function labelOf([first]: Layers, index = 0): string {
  return first?.block.labels[index] ?? '';
}

function locationOf([first]: Layers): FileLocation {
  return { file: first?.file ?? '', line: first?.block.line ?? 1 };
}

function textOf(value: unknown): string | null {
  return typeof value === 'string' ? value : null;
}

/** An expression that cannot be read here counts as on: these settings all protect something. */
function isOn(attribute: CodeAttribute | undefined): boolean {
  return attribute !== undefined && attribute.value !== false && attribute.value !== 'false';
}

/** JSON syntax puts references in strings. */
function referenceOf(attribute: HclAttribute | undefined): string {
  return textOf(attribute?.value) ?? attribute?.source ?? '';
}

function withoutQuotes(reference: string): string {
  return reference.replace(/^"(.*)"$/, '$1');
}
