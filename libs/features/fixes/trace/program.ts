import path from 'node:path';
import { formatKey } from '#formats/address';
import { argumentOf, blocksIn, textAt, type Block } from '#formats/hcl/syntax';
import type { Json, JsonObject } from '#formats/json';
import { conform, evaluate, evaluateBlock } from './evaluate.ts';
import { callFunction, merge } from './functions.ts';
import { rootVariables, type RootSettings, type RootVariables } from './root-variables.ts';
import { ANY_CODE, type Sources } from './sources.ts';
import {
  childAt,
  itemsOf,
  opaque,
  overridable,
  scalarOf,
  valueOf,
  withBlockLists,
  withNames,
  type ModuleInstance,
  type Place,
  type Scope,
  type Value,
} from './value.ts';

const MAX_MODULE_DEPTH = 30;
const POLICY_DOCUMENT = 'aws_iam_policy_document';

export interface Program extends RootSettings {
  cliWorkspace: string;
  /** The folders of downloaded modules, by the names of the calls that lead to them. */
  installed: ReadonlyMap<string, string>;
  /** What the cloud has, by address. Empty for a workspace that was not planned. */
  objects: ReadonlyMap<string, JsonObject>;
}

export interface Instance {
  address: string;
  block: Block;
  scope: Scope;
}

/** A workspace's code, evaluated as far as it is asked for. */
export class Module implements ModuleInstance {
  readonly blocks: Block[];
  private readonly providers: Block[];
  private readonly declared = new Map<string, Block>();
  private readonly known = new Map<string, Value | null>();
  private readonly called = new Map<Block, Module[]>();
  private readonly scope: Scope = { module: this, names: new Map(), repeat: null };

  static root(program: Program, sources: Sources): Module {
    const variables = rootVariables(program, sources);
    return new Module({ program, sources, variables }, variables.folders, '', [], null);
  }

  private constructor(
    private readonly world: { program: Program; sources: Sources; variables: RootVariables },
    /** A Terragrunt unit lays its own folder over its module's. */
    readonly folders: string[],
    readonly prefix: string,
    private readonly calls: string[],
    readonly call: ModuleInstance['call'],
  ) {
    const { sources } = world;
    const files = folders.flatMap((folder) =>
      sources
        .list(folder)
        .filter((name) => /^[^.#~]/.test(name) && ANY_CODE.test(name))
        .map((name) => path.join(folder, name)),
    );
    this.blocks = files.flatMap((file) => sources.pieces(file).flatMap(({ body }) => body.blocks));
    this.providers = this.blocks.filter(({ type }) => type === 'provider');
    for (const block of this.blocks.toReversed())
      this.declared.set([block.type, ...block.labels].join('.'), block);
  }

  get isReusable(): boolean {
    const { varFiles, terragrunt } = this.world.program;
    return this.call !== null || varFiles.length > 0 || terragrunt !== null;
  }

  /** This module and all below it. */
  all(): Module[] {
    const calls = this.blocks.filter(({ type }) => type === 'module');
    return [this, ...calls.flatMap((block) => this.children(block).flatMap((child) => child.all()))];
  }

  /** Its resources and data sources, its providers, and the calls of modules that cannot be read. */
  instances(blocks: Block[]): Instance[] {
    return blocks.flatMap((block) => {
      const { type, labels } = block;
      const isUnread = type === 'module' && this.children(block).every(({ blocks }) => blocks.length === 0);
      if (!isUnread && !['resource', 'data', 'provider'].includes(type)) return [];
      if (type === 'data' && labels[0] === POLICY_DOCUMENT) return [];
      const alias = type === 'provider' ? argumentOf(block, 'alias') : undefined;
      const name = [
        ...(type === 'resource' ? [] : [type]),
        ...labels,
        ...(alias ? [textAt(alias)] : []),
      ].join('.');
      return this.repeats(block).map((scope) => ({
        address: this.prefix + name + formatKey(scope.repeat?.key ?? null),
        block,
        scope,
      }));
    });
  }

  /** The instances of one resource, such as `aws_vpc.main`. */
  instancesOf(name: string): Instance[] {
    const block = this.declared.get(`resource.${name}`);
    return block ? this.instances([block]) : [];
  }

  /** The arguments of one of its instances. `tags` includes the provider's `default_tags`. */
  arguments({ address, block, scope }: Instance): Value {
    if (block.type === 'provider') return evaluateBlock(block, scope, new Set(['default_tags']));
    const object = this.world.program.objects.get(address);
    const written = evaluateBlock(block, scope);
    const value = block.json && object ? withBlockLists(written, object) : written;
    const defaults =
      block.type === 'resource' && (!object || 'tags_all' in object) && this.defaultTags(block);
    if (!defaults || !(value.data instanceof Map)) return value;
    const own = value.data.get('tags') ?? {
      data: null,
      places: [{ kind: 'entry', map: value, key: 'tags' }],
    };
    return { ...value, data: new Map([...value.data, ['tags', merge(defaults, own)]]) };
  }

  /** The `validation` blocks of its variables that are known to fail. */
  failedValidations(): Block[] {
    const validations = this.blocks.flatMap((block) =>
      block.type === 'variable' ? blocksIn(block, 'validation') : [],
    );
    return validations.filter((validation) => {
      const condition = argumentOf(validation, 'condition');
      return condition && evaluate(condition, this.scope).data === false;
    });
  }

  outputThatGives(wanted: Json): string | null {
    return (
      itemsOf(this.outputs())
        ?.find(([, value]) => value.data === wanted)?.[0]
        .toString() ?? null
    );
  }

  lookUp(names: string[]): Value | null {
    if (names.length !== (names[0] === 'data' ? 3 : 2)) return null;
    const key = names.join('.');
    if (!this.known.has(key)) {
      // Code that refers to itself is the engine's to refuse.
      this.known.set(key, opaque(key));
      this.known.set(key, this.find(names));
    }
    return this.known.get(key) ?? null;
  }

  slotsFor(name: string): Place[] {
    if (!this.call) return this.world.variables.slotsFor(name);
    return [{ kind: 'argument', within: this.call.block, name, scope: this.call.scope }];
  }

  callFunction(name: string, [file, given]: Value[], scope: Scope): Value | null {
    const written = scalarOf(file);
    if ((name !== 'file' && name !== 'templatefile') || typeof written !== 'string') return null;
    const { sources, variables } = this.world;
    const document = sources.document(path.resolve(variables.folders[0] ?? '', written));
    if (!document) return null;
    const names = given?.data instanceof Map ? given.data : new Map<string, Value>();
    return callFunction('jsonencode', [evaluate(document, { ...scope, names })]);
  }

  private find([first = '', name = '', third = '']: string[]): Value | null {
    switch (first) {
      case 'var':
        return this.variable(name);
      case 'local': {
        const written = this.blocks.flatMap(
          (block) => (block.type === 'locals' && argumentOf(block, name)) || [],
        );
        return written[0] ? evaluate(written[0], this.scope) : null;
      }
      case 'path':
        return valueOf((name === 'module' ? this.folders : this.world.variables.folders)[0] ?? '');
      case 'terraform':
        return valueOf(this.world.program.cliWorkspace);
      case 'module':
        return this.collect(
          `module.${name}`,
          (block, _, at) => this.children(block)[at]?.outputs() ?? opaque(name),
        );
      case 'data':
        return this.collect(`data.${name}.${third}`, (block, scope) =>
          name === POLICY_DOCUMENT
            ? policyDocument(block, scope)
            : this.object(`data.${name}.${third}`, scope),
        );
      default:
        return this.collect(`resource.${first}.${name}`, (_, scope) =>
          this.object(`${first}.${name}`, scope),
        );
    }
  }

  private variable(name: string): Value {
    const block = this.declared.get(`variable.${name}`);
    const passed = this.call && argumentOf(this.call.block, name);
    const fallback = argumentOf(block, 'default');
    const given = this.call ? passed && evaluate(passed, this.call.scope) : this.world.variables.given(name);
    const slots = this.slotsFor(name);
    let value =
      given ?? overridable(fallback ? evaluate(fallback, this.scope) : opaque(name), slots, 'first');
    if (given && !this.call && !given.foreign) value = overridable(given, slots, 'last');
    return conform(value, argumentOf(block, 'type'), this.scope);
  }

  private object(name: string, { repeat }: Scope): Value {
    const address = this.prefix + name + formatKey(repeat?.key ?? null);
    const values = this.world.program.objects.get(address);
    const foreign = name.startsWith('data.') ? `the data source ${name.slice(5)}` : undefined;
    return values ? valueOf(values, foreign) : { ...opaque(address), foreign };
  }

  private outputs(): Value {
    if (this.blocks.length === 0) return opaque(this.prefix);
    const outputs = this.blocks.flatMap((block): [string, Value][] => {
      const value = block.type === 'output' ? argumentOf(block, 'value') : undefined;
      return value ? [[block.labels[0] ?? '', evaluate(value, this.scope)]] : [];
    });
    return { data: new Map(outputs), places: [] };
  }

  /** What a reference to a block gives: one instance, or a list or map of them. */
  private collect(key: string, read: (block: Block, scope: Scope, at: number) => Value): Value | null {
    const block = this.declared.get(key);
    if (!block) return null;
    const scopes = this.repeats(block);
    const values = scopes.map((scope, at) => read(block, scope, at));
    if (scopes[0]?.repeat === null)
      return scopes[0].names.size === 0 ? (values[0] ?? null) : opaque(key, values);
    if (argumentOf(block, 'count')) return { data: values, places: [] };
    return { data: new Map(values.map((value, at) => [String(scopes[at]?.repeat?.key), value])), places: [] };
  }

  /** A scope for each instance. Where the keys are not known, one stands for all. */
  private repeats(block: Block): Scope[] {
    const [count, each] = [argumentOf(block, 'count'), argumentOf(block, 'for_each')];
    const written = count ?? each;
    if (!written) return [this.scope];
    const over = evaluate(written, this.scope);
    const length = Number(scalarOf(over));
    const items = count
      ? Number.isInteger(length) && Array.from({ length }, (_, at): [number, Value] => [at, valueOf(at)])
      : itemsOf({ ...over, isSet: true });
    const bind = (key: Value, value: Value): Scope => {
      const data = new Map(Object.entries(count ? { index: key } : { key, value }));
      return withNames(this.scope, [[count ? 'count' : 'each', { data, places: [] }]]);
    };
    if (!items) return [bind(opaque('key', [over]), opaque('item', [over]))];
    const reference = count ? 'count.index' : 'each.key';
    return items.map(([key, item]) => ({
      ...bind(valueOf(key), item),
      repeat: { reference, key, isAlone: items.length === 1 },
    }));
  }

  private children(block: Block): Module[] {
    const known = this.called.get(block);
    if (known) return known;
    const calls = [...this.calls, block.labels[0] ?? ''];
    const written = argumentOf(block, 'source');
    const source = String(written && scalarOf(evaluate(written, this.scope)));
    const folder = /^\.\.?\//.test(source)
      ? path.resolve(this.folders[0] ?? '', source)
      : this.world.program.installed.get(calls.join('.'));
    const folders = folder && calls.length < MAX_MODULE_DEPTH ? [folder] : [];
    const children = this.repeats(block).map((scope) => {
      const prefix = `${this.prefix}module.${calls.at(-1)}${formatKey(scope.repeat?.key ?? null)}.`;
      return new Module(this.world, folders, prefix, calls, { block, scope });
    });
    this.called.set(block, children);
    return children;
  }

  private defaultTags(resource: Block): Value | undefined {
    const chosen = argumentOf(resource, 'provider');
    return this.tagsOfProvider(chosen ? textAt(chosen) : (resource.labels[0]?.split('_')[0] ?? ''));
  }

  private tagsOfProvider(reference: string): Value | undefined {
    const [name, alias] = reference.split('.');
    const provider = this.providers.find((block) => {
      if (block.labels[0] !== name) return false;
      const written = argumentOf(block, 'alias');
      return (written && scalarOf(evaluate(written, this.scope))) === alias;
    });
    const [defaults] = blocksIn(provider, 'default_tags');
    if (provider || !this.call) return defaults && childAt(evaluateBlock(defaults, this.scope), 'tags');
    const passed = argumentOf(this.call.block, 'providers');
    const entry =
      passed?.kind === 'object' ? passed.entries.find(({ key }) => textAt(key) === reference) : null;
    return (this.call.scope.module as Module).tagsOfProvider(entry ? textAt(entry.value) : reference);
  }
}

function policyDocument(block: Block, scope: Scope): Value {
  const value = evaluateBlock(block, scope);
  const statements = childAt(value, 'statement');
  if (statements && Array.isArray(statements.data)) statements.data = statements.data.map(withEffect);
  const json = { ...opaque('policy', [value]), document: { value, policy: true } };
  return { data: new Map(Object.entries({ json, minified_json: json })), places: [] };
}

/** A statement allows, unless it says otherwise. */
function withEffect(statement: Value): Value {
  if (!(statement.data instanceof Map) || statement.data.has('effect')) return statement;
  const effect: Value = { data: 'Allow', places: [{ kind: 'entry', map: statement, key: 'effect' }] };
  return { ...statement, data: new Map([...statement.data, ['effect', effect]]) };
}
